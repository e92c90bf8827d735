"""Store the ranker's work on changed lessons, and prune the briefing log."""

import msgspec
from sqlalchemy import delete, select

from okl.base.times import DAY
from okl.engine.briefing.model import load_model
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.registry import every, job
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.tables import Lesson
from okl.serve.briefing.entries import is_stored, work_out
from okl.serve.briefing.tables import LoggedBriefing, StoredEntry

LOG_DAYS = 90
_STORE_AFTER_SECONDS, _STORED_AT_ONCE, _PRUNED_AT_ONCE = 5, 2000, 5000


def store_soon(db: Db, event: LessonChanged) -> None:
    """Briefings do not wait for this, so changes can gather first."""
    enqueue(db, "briefing.store", event.lesson.repo_id, at=db.now + _STORE_AFTER_SECONDS, priority=BULK)


@job("briefing.store")
def store_entries(service: Service, repo_id: str) -> None:
    with service.read() as db:
        stale = select(Lesson.id).outerjoin(StoredEntry, is_stored()).where(StoredEntry.lesson_id.is_(None))
        numbers = db.scalars(stale.where(Lesson.repo_id == int(repo_id)).limit(_STORED_AT_ONCE)).all()
    for some in chunks(numbers, 250):
        _store(service, list(some))
    if len(numbers) == _STORED_AT_ONCE:
        with service.write() as db:
            enqueue(db, "briefing.store", repo_id, at=db.now)


def _store(service: Service, numbers: list[int]) -> None:
    with service.read() as db:
        held = work_out(db, numbers)
    model = load_model().version
    rows = [
        {
            "lesson_id": e.number,
            "version": e.version,
            "model": model,
            "packed": msgspec.msgpack.encode((e, f)),
        }
        for e, f in held
    ]
    if rows:
        with service.write() as db:
            first = db.upsert(StoredEntry)
            again = {name: first.excluded[name] for name in ("version", "model", "packed")}
            db.connection().execute(
                first.on_conflict_do_update(index_elements=["lesson_id"], set_=again), rows
            )


@every(DAY, "briefing.prune")
def prune_log(service: Service) -> None:
    with service.write() as db:
        old = select(LoggedBriefing.id).where(LoggedBriefing.at < db.now - LOG_DAYS * DAY)
        pruning = delete(LoggedBriefing).where(LoggedBriefing.id.in_(old.limit(_PRUNED_AT_ONCE)))
        if db.connection().execute(pruning).rowcount == _PRUNED_AT_ONCE:
            enqueue(db, "briefing.prune", at=db.now)
