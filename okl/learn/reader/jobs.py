"""The model's second look at threads. The built-in path has always served by the time it runs."""

import logging
from itertools import groupby
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import delete, select

from okl.base.json import as_json
from okl.base.times import DAY, HOUR, MINUTE
from okl.engine.lessons.values import Draft
from okl.engine.threads.thread import Thread
from okl.learn.reader.ask import ask
from okl.learn.reader.reading import INSTRUCTIONS, Readings, as_advice, as_data, by_thread
from okl.learn.reader.tables import Answer
from okl.learn.threads.distil import ModelVerdict
from okl.learn.threads.pipeline import ThreadLearned, relearn
from okl.learn.threads.placement import is_replaceable
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import Later, batch_job, every, job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.providers.sending import BadAnswer, ModelAway, Refused
from okl.providers.settings import has_model
from okl.records.erasure import PersonErased
from okl.records.lessons.links import links_of, set_dismissed, suspect
from okl.records.lessons.sources import attach
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.reviews.conversation import ThreadKey, read_conversation

log = logging.getLogger(__name__)
_MOST_BAD_ANSWERS = 3
_COMPARE = """Compare a lesson from code review with each of the others. Give one relation for each, in order.
"same": following one is following the other. "conflict": they give opposite advice. Otherwise, and in any \
doubt, "different"."""


class Relations(Struct):
    relations: list[Literal["same", "conflict", "different"]]


class _Unread(NamedTuple):
    source: Source
    thread: Thread
    draft: Draft
    # Who may share a call with it. Unmerged code may be a stranger's, so it stays with its own pull request.
    company: tuple[int, int]


def read_later(db: Db, event: ThreadLearned) -> None:
    """Only trusted people's threads go to the model, since those in one call could sway each other."""
    source = event.source
    if source.vouched and source.digest and not source.withdrawn and has_model():
        if (source.advice or {}).get("digest") != source.digest:
            # On the minute after next, so that replies can arrive and threads can share a call.
            enqueue(db, "llm.read", source.id, at=(db.now // MINUTE + 2) * MINUTE)
        elif source.lesson_id and source.verdict == "keep" and not source.pinned:
            enqueue(db, "llm.match", source.id, at=db.now)


@batch_job("llm.read", size=8, lane="model")
def read_threads(service: Service, keys: list[str]) -> None:
    with service.read() as db:
        wanted = select(Source).where(Source.id.in_([int(key) for key in keys]), Source.vouched)
        unread = [found for s in db.scalars(wanted.order_by(Source.id)) if (found := _unread(db, s))]
    unread.sort(key=lambda each: each.company)
    for (repo_id, _), group in groupby(unread if has_model() else (), lambda each: each.company):
        batch = list(group)
        try:
            asked = {
                "threads": as_data([each.thread for each in batch]),
                "try": _failures(batch[0].source) + 1,
            }
            readings = by_thread(ask(service, repo_id, INSTRUCTIONS, asked, Readings), len(batch))
        except ModelAway as error:
            raise _postponed(service, error) from None
        except BadAnswer as error:
            if isinstance(error, Refused) and len(batch) > 1:
                raise  # the worker then tries each thread alone
            log.warning("%s", error)
            readings = {}
        with service.write() as db:
            lock_repo(db, repo_id)
            for number, (source, thread, draft, _) in enumerate(batch, 1):
                advice = (
                    as_advice(readings[number], thread, draft, source.digest) if number in readings else None
                )
                _keep_advice(db, source.id, advice)


def _unread(db: Db, source: Source) -> _Unread | None:
    is_read = (source.advice or {}).get("digest") == source.digest
    if not source.digest or is_read or _failures(source) >= _MOST_BAD_ANSWERS:
        return None
    conversation, draft = read_conversation(db, _key(source)), source.draft
    if not (conversation and draft and (thread := conversation.thread(trusted_replies_only=True))):
        return None
    pull = conversation.pull
    return _Unread(source, thread, draft, (source.repo_id, 0 if pull.state == "merged" else pull.number))


def _keep_advice(db: Db, source_id: int, advice: ModelVerdict | None) -> None:
    if source := db.get(Source, source_id):
        source.advice = as_json(advice or ModelVerdict(failures=_failures(source) + 1))
        if advice:
            relearn(db, _key(source))
        else:
            enqueue(db, "llm.read", source.id, at=db.now + HOUR)


@job("llm.match", lane="model")
def settle_likely_duplicates(service: Service, key: str) -> None:
    """The built-in matcher merges only what it is sure of. The model decides its near misses."""
    with service.read() as db:
        source = db.get(Source, int(key))
        if not (source and source.lesson_id and has_model()):
            return
        lesson = db.get_one(Lesson, source.lesson_id)
        others = [other for kind, other in links_of(db, lesson) if kind == "similar" and other.trusted]
    if not (others and lesson.trusted):
        return
    data = {"lesson": _words(lesson), "others": [_words(other) for other in others]}
    try:
        relations = ask(service, lesson.repo_id, _COMPARE, data, Relations).relations
    except ModelAway as error:
        raise _postponed(service, error) from None
    except BadAnswer:
        return  # the pairs stay in the review queue
    with service.write() as db:
        lock_repo(db, lesson.repo_id)
        for other, relation in zip(others, relations if len(relations) == len(others) else (), strict=False):
            _apply(db, db.get_one(Source, source.id), db.get_one(Lesson, lesson.id), other.id, relation)


def _apply(db: Db, source: Source, lesson: Lesson, other_id: int, relation: str) -> None:
    other = db.get_one(Lesson, other_id)
    if relation != "same":
        set_dismissed(db, lesson, other, "similar")
        if relation == "conflict":
            suspect(db, lesson.id, other.id, "conflict")
    elif (
        source.lesson_id == lesson.id
        and other.id < lesson.id
        and not other.void
        and is_replaceable(db, lesson)
    ):
        source.pinned = True
        attach(db, source, other)


def forget_answers(db: Db, event: PersonErased) -> None:
    db.connection().execute(delete(Answer).where(Answer.repo_id == event.repo.id))


@every(DAY, "llm.prune")
def prune_answers(service: Service) -> None:
    with service.write() as db:
        db.connection().execute(delete(Answer).where(Answer.at < db.now - 30 * DAY))


def _postponed(service: Service, error: ModelAway) -> Later:
    log.warning("%s", error)
    return Later(service.clock() + 15 * MINUTE)


def _failures(source: Source) -> int:
    return msgspec.convert(source.advice or {}, ModelVerdict).failures


def _key(source: Source) -> ThreadKey:
    return ThreadKey(source.repo_id, source.kind, int(source.key))


def _words(lesson: Lesson) -> dict[str, str]:
    return {"title": lesson.title, "body": lesson.body[:1000]}
