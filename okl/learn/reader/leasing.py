"""Hand out a repository's next question, and take its answer. The server and `okl learn` both come here."""

import hashlib
import secrets
from typing import Any, Literal, Protocol

import msgspec
from msgspec import Struct

from okl.base.errors import Conflict
from okl.base.json import as_json
from okl.base.text.sanitise import clean_code
from okl.base.times import DAY, MINUTE
from okl.engine.reader.questions import BadAnswer, Question
from okl.learn.checkup import judging
from okl.learn.reader import grouping, reading, tidying
from okl.learn.reader.tables import ReaderState
from okl.learn.reader.waiting import history_is_arriving
from okl.platform.store.session import Db
from okl.providers.attempts import Attempt
from okl.records.repos.tables import Repo

# Threads in one question. Other kinds of question scale with it.
LARGEST_BATCH = 100
_LEASE_SECONDS = 11 * MINUTE  # a little more than the longest OKL_LLM_TIMEOUT
_FAILURES_WITHOUT_PAUSE = 2


class Task(Protocol):
    """A kind of question. Its `Subject` holds what `apply` needs to know, and a `size`."""

    Subject: Any

    def prepare(self, db: Db, repo: Repo, size: int) -> tuple[Question, Any] | None: ...

    def apply(self, db: Db, repo: Repo, subject: Any, answer: str) -> None: ...

    def give_up(self, db: Db, subject: Any) -> None: ...


# The first that has work goes first.
TASKS: dict[str, Task] = {"read": reading, "group": grouping, "tidy": tidying, "check": judging}


class Leased(Struct):
    lease: str
    task: str
    question: Question


def lease_question(db: Db, repo: Repo, holder: str) -> Leased | Literal["busy", "done"]:
    """The repository is locked. A holder may take over its own lease, as after a crash."""
    state, holder = state_of(db, repo.id), hashlib.sha256(holder.encode()).hexdigest()[:16]
    if (state.lease and state.leased_until > db.now and state.holder != holder) or history_is_arriving(
        db, repo.id
    ):
        return "busy"
    state.lease = None
    for name, task in TASKS.items():
        if prepared := task.prepare(db, repo, state.batch_size):
            state.lease, state.holder, state.leased_until = (
                secrets.token_hex(8),
                holder,
                db.now + _LEASE_SECONDS,
            )
            state.task, state.subject = name, as_json(prepared[1])
            return Leased(state.lease, name, prepared[0])
    return "done"


def settle_question(db: Db, repo: Repo, attempt: Attempt) -> str | None:
    """The repository is locked. Returns what was wrong, if the question has to be asked again."""
    state = state_of(db, repo.id)
    if state.lease != attempt.lease or state.task is None:
        raise Conflict("That question has gone to another reader.")
    task = TASKS[state.task]
    subject = msgspec.convert(state.subject, task.Subject)
    state.lease = state.subject = None
    state.calls += attempt.answer is not None or attempt.tokens > 0
    state.tokens += attempt.tokens
    failure, problem = attempt.failure, attempt.problem
    if attempt.answer is not None:
        try:
            task.apply(db, repo, subject, attempt.answer)
        except BadAnswer as error:
            failure, problem = "unusable", str(error)
        else:
            state.failures, state.problem, state.paused_until = 0, None, 0
            state.batch_size = min(state.batch_size + state.batch_size // 4 + 1, LARGEST_BATCH)
            return None
    # Halving finds the size that this reader can take, or the one thread that it cannot.
    if failure != "away" and subject.size <= 1:
        task.give_up(db, subject)
    elif failure != "away":
        state.batch_size = max(min(state.batch_size, subject.size) // 2, 1)
    state.failures, state.problem = state.failures + 1, clean_code(problem[:500])
    state.paused_until = db.now + _pause(state.failures, failure)
    return state.problem


def state_of(db: Db, repo_id: int) -> ReaderState:
    if (state := db.get(ReaderState, repo_id)) is None:
        db.add(state := ReaderState(repo_id=repo_id, batch_size=LARGEST_BATCH))
        db.flush()
    return state


def _pause(failures: int, failure: str) -> float:
    """An outage is looked at every quarter of an hour. Useless answers cost money, so their pause keeps growing."""
    if failure == "away":
        return float(min(2 ** min(failures - 1, 4), 15) * MINUTE)
    extra = failures - _FAILURES_WITHOUT_PAUSE
    return float(min(2 ** min(extra, 11) * MINUTE, DAY)) if extra > 0 else 0
