"""Record what clients saw. The server never runs a check."""

from collections.abc import Mapping

from okl.base.errors import NotFound
from okl.base.json import as_json
from okl.base.scope import compiled_paths
from okl.base.text.sanitise import clean_code
from okl.base.times import moment
from okl.engine.lessons.ids import lesson_number
from okl.engine.lessons.values import LIVE
from okl.engine.proofs.standing import standing_of, with_outcome
from okl.engine.proofs.values import Outcome
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.lessons.refresh import publish
from okl.records.lessons.tables import Lesson
from okl.records.proofs.queries import runs_of
from okl.records.proofs.tables import ProofRun, StoredProof
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo

EXPIRE = "proofs.expire"


def lesson_in(db: Db, repo: Repo, lesson_id: str) -> Lesson:
    """The repository's own, or one that is shared with it."""
    lesson = db.get(Lesson, lesson_number(lesson_id))
    if lesson and (lesson.repo_id == repo.id or (lesson.shared_with == repo.owner and lesson.state in LIVE)):
        return lesson
    raise NotFound(f"{repo.name} has no lesson {lesson_id}.")


def record_run(db: Db, repo: Repo, lesson: Lesson, outcome: Outcome, actor: str) -> None:
    compiled_paths(outcome.paths)
    db.add(
        ProofRun(
            repo_id=repo.id,
            lesson_id=lesson.id,
            at=db.now,
            actor=actor,
            passed=outcome.passed,
            command=clean_code(outcome.command),
            output=clean_code(outcome.output),
        )
    )
    stored = db.get(StoredProof, (repo.id, lesson.id))
    if stored is None:
        if not outcome.passed:
            return
        db.add(stored := StoredProof(repo_id=repo.id, lesson_id=lesson.id, runs=[], standing=""))
    if outcome.passed:
        stored.paths = list(outcome.paths)
    stored.runs = as_json(with_outcome(runs_of(stored), outcome, moment(db.now)))
    stored.content = outcome.contents[0]
    restate(db, stored)
    lock_repo(db, repo.id).version += 1


def observe(db: Db, repo: Repo, contents: Mapping[str, str]) -> None:
    """Take note of the governed content on the default branch, by lesson id."""
    for lesson_id, content in contents.items():
        if stored := db.get(StoredProof, (repo.id, lesson_number(lesson_id))):
            stored.content = content
            restate(db, stored)


def forget(db: Db, repo: Repo, lesson: Lesson) -> None:
    """The lesson is unverified again, and holds nothing. Its runs stay."""
    if stored := db.get(StoredProof, (repo.id, lesson.id)):
        db.delete(stored)
        _announce(db, stored)


def restate(db: Db, stored: StoredProof) -> None:
    """Bring the standing up to date, and look again when it would expire."""
    runs = [run for run in runs_of(stored) if run.content == stored.content]
    standing = standing_of(runs, stored.content, None, moment(db.now))
    if standing == "holds":
        expires = max(run.expires for run in runs).timestamp()
        enqueue(db, EXPIRE, f"{stored.repo_id} {stored.lesson_id}", at=expires)
    if standing != stored.standing:
        stored.standing = standing
        _announce(db, stored)


def _announce(db: Db, stored: StoredProof) -> None:
    lesson = db.get_one(Lesson, stored.lesson_id)
    if lesson.repo_id == stored.repo_id:
        publish(db, lesson)
    else:
        lock_repo(db, stored.repo_id).version += 1
