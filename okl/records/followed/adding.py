"""Store many new lessons at once. They are whole when the transaction ends; only their listeners wait for a job."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, insert, select

from okl.base.json import as_json
from okl.engine.lessons.policy import Evidence, decide
from okl.platform.events import emit
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.registry import job
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.followed.entries import Entry
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.tables import HistoryEntry, Lesson
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo

ANNOUNCE = "followed.announce"
_LESSONS_PER_JOB = 100


def add_lessons(db: Db, repo: Repo, name: str, entries: Sequence[Entry], actor: str) -> list[int]:
    if not entries:
        return []
    decision = decide(Evidence(recorded_by=actor), db.settings.thresholds, db.now)
    repo.version += 1
    shared: dict[str, Any] = {"repo_id": repo.id, "origin": "import", "recorded_by": actor}
    shared |= {"state": decision.state, "reason": decision.reason, "trusted": True, "released": True}
    shared |= dict.fromkeys(("created_at", "updated_at", "active_at", "live_at"), db.now)
    rows = [as_json(entry.draft) | shared | {"version": repo.version} for entry in entries]
    ids = _inserted(db, rows, [entry.lesson_id for entry in entries])
    created = {"at": db.now, "actor": actor, "action": "created", "before": {"state": ""}}
    history = [
        created | {"lesson_id": number, "cause": cause_of(name, entry), "after": {"state": decision.state}}
        for number, entry in zip(ids, entries, strict=True)
    ]
    db.connection().execute(insert(HistoryEntry), history)
    for start in range(0, len(ids), _LESSONS_PER_JOB):
        some = ",".join(map(str, ids[start : start + _LESSONS_PER_JOB]))
        enqueue(db, ANNOUNCE, f"{repo.id}:{some}", priority=BULK)
    return ids


def cause_of(name: str, entry: Entry) -> str:
    return f"Imported from {name}, {entry.place}." if entry.place else f"Imported from {name}."


def _inserted(db: Db, rows: list[dict[str, Any]], wanted: list[int | None]) -> list[int]:
    """An id that is asked for is kept if it is free, since waivers in the code name it."""
    ids = {number: position for position, number in enumerate(wanted) if number}
    for some in chunks(list(ids)):
        for taken in db.scalars(select(Lesson.id).where(Lesson.id.in_(some))):
            del ids[taken]
    if ids:
        db.connection().execute(insert(Lesson), [rows[at] | {"id": number} for number, at in ids.items()])
        if db.dialect == "postgresql":
            sequence = func.pg_get_serial_sequence(Lesson.__tablename__, "id")
            db.execute(select(func.setval(sequence, func.greatest(max(ids), func.nextval(sequence)))))
    if rest := sorted(set(range(len(rows))) - set(ids.values())):
        statement = insert(Lesson).returning(Lesson.id, sort_by_parameter_order=True)
        numbers = db.connection().execute(statement, [rows[at] for at in rest]).scalars()
        ids |= dict(zip(numbers, rest, strict=True))
    return sorted(ids, key=lambda number: ids[number])


@job(ANNOUNCE)
def announce(service: Service, key: str) -> None:
    repo_id, _, ids = key.partition(":")
    numbers = [int(each) for each in ids.split(",")]
    with service.write() as db:
        if db.get(Repo, int(repo_id)):
            lock_repo(db, int(repo_id))
            for lesson in db.scalars(select(Lesson).where(Lesson.id.in_(numbers))).all():
                emit(db, LessonChanged(lesson, "", reworded=True))
