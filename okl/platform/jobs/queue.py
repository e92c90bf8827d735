"""Ask for a job. It is stored with the caller's transaction, and a worker is woken after the commit."""

from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from sqlalchemy import ColumnElement, Executable, and_, case, or_, select

from okl.platform.jobs.registry import JOBS
from okl.platform.jobs.tables import Job
from okl.platform.store.session import Db, upsert_in

LIVE, BULK = 0, 1
# A job passes its priority on to the jobs that it asks for, so a backfill never overtakes live events.
inherited_priority: ContextVar[int] = ContextVar("inherited_priority", default=LIVE)


def enqueue(
    db: Db, name: str, key: object = "", *, at: float | None = None, priority: int | None = None
) -> None:
    """Requests with one name and key become one job, at the earliest time asked for.

    A job with `at` is a timer, and does not count as pending work.
    """
    if Job not in db.memo:
        db.memo[Job] = {}
        db.before_commit.append(partial(_store, db))
    row: dict[str, Any] = {
        "name": name,
        "key": str(key),
        "lane": JOBS[name].lane,
        "priority": inherited_priority.get() if priority is None else priority,
        "timer": at is not None,
        "queued_at": db.now,
        "run_at": db.now if at is None else at,
    }
    earlier = db.memo[Job].setdefault((name, row["key"]), row)
    for field in ("priority", "timer", "run_at"):
        earlier[field] = min(earlier[field], row[field])
    db.lanes_to_wake.add(JOBS[name].lane)


def bring_forward(db: Db, name: str) -> None:
    """Run the timers of this name now."""
    is_timer = Job.timer | Job.again_at.is_not(None)  # or will be one, once it has run
    for key in db.scalars(select(Job.key).where(Job.name == name, is_timer)).all():
        enqueue(db, name, key)


def _store(db: Db) -> None:
    # Every writer takes job rows in this order, which rules out deadlocks between them.
    rows = [row for _, row in sorted(db.memo.pop(Job).items())]
    db.connection().execute(_upsert(db.dialect), rows)


@cache
def _upsert(dialect: str) -> Executable:
    insert = upsert_in(dialect, Job)
    new, running, failed = insert.excluded, Job.lease.is_not(None), Job.run_at.is_(None)

    def least(old: Any, value: Any) -> ColumnElement[Any]:
        return case((or_(old.is_(None), value < old), value), else_=old)

    return insert.on_conflict_do_update(
        index_elements=["name", "key"],
        set_={
            "run_at": case((running, Job.run_at), else_=least(Job.run_at, new.run_at)),
            "again_at": case((running, least(Job.again_at, new.run_at))),
            "priority": least(Job.priority, new.priority),
            "timer": and_(Job.timer, new.timer),
            "attempts": case((failed, 0), else_=Job.attempts),
        },
    )
