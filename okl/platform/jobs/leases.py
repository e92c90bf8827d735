"""Take jobs from the queue, and give them back done, postponed or failed."""

import secrets
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import Row, bindparam, delete, select, update

from okl.platform.jobs.queue import BULK, LIVE
from okl.platform.jobs.registry import JOBS
from okl.platform.jobs.tables import Job
from okl.platform.store.session import Db

MAX_ATTEMPTS = 8

_DUE = (
    select(Job.id, Job.name, Job.key, Job.attempts)
    .where(Job.priority == bindparam("priority"), Job.run_at <= bindparam("now"))
    .order_by(Job.run_at, Job.id)
    .with_for_update(skip_locked=True)
)
_FIRST_IN_LANE = _DUE.where(Job.lane == bindparam("lane")).limit(1)
# A job that has been tried before runs alone, so that it cannot take others down with it.
_FRESH_OF_KIND = _DUE.where(Job.name == bindparam("name"), Job.attempts == 0).limit(bindparam("size"))
_TAKE = (
    update(Job)
    .where(Job.id.in_(bindparam("ids", expanding=True)))
    .values(lease=bindparam("token"), run_at=bindparam("until"), again_at=None, attempts=Job.attempts + 1)
)
_HELD = (
    select(Job.id, Job.again_at, Job.attempts)
    .where(Job.id.in_(bindparam("ids", expanding=True)), Job.lease == bindparam("token"))
    .order_by(Job.key)
    .with_for_update()
)
_REMOVE = delete(Job).where(Job.id.in_(bindparam("ids", expanding=True)))


@dataclass(frozen=True)
class Lease:
    token: str
    name: str
    priority: int
    keys: dict[int, str]
    taken_at: float
    attempt: int


def take(db: Db, lane: str) -> Lease | None:
    connection = db.connection()
    for priority in (LIVE, BULK):
        due = {"priority": priority, "now": db.now}
        if (first := connection.execute(_FIRST_IN_LANE, due | {"lane": lane}).first()) is None:
            continue
        keys = {first.id: first.key}
        size = JOBS[first.name].batch if first.name in JOBS and not first.attempts else 1
        if size > 1:
            more = connection.execute(_FRESH_OF_KIND, due | {"name": first.name, "size": size})
            keys |= {row.id: row.key for row in more}
        lease = Lease(secrets.token_hex(8), first.name, priority, keys, db.now, first.attempts + 1)
        until = db.now + db.settings.lease_seconds
        connection.execute(_TAKE, {"ids": list(keys), "token": lease.token, "until": until})
        return lease
    return None


def renew(db: Db, lease: Lease) -> None:
    _set(db, _held(db, lease), run_at=db.now + db.settings.lease_seconds)


def finish(db: Db, lease: Lease) -> None:
    held = _held(db, lease)
    db.connection().execute(_REMOVE, {"ids": [row.id for row in held if row.again_at is None]})
    for at, rows in groupby(held, lambda row: row.again_at):
        if at is not None:
            timer = True if at > db.now else Job.timer
            _release(db, list(rows), run_at=at, queued_at=db.now, timer=timer, attempts=0, error=None)


def postpone(db: Db, lease: Lease, at: float, cause: str | None = None) -> None:
    _release(db, _held(db, lease), run_at=at, attempts=Job.attempts - 1, error=cause)


def fail(db: Db, lease: Lease, error: str) -> None:
    for row in _held(db, lease):
        retry_at = db.now + 2 ** (row.attempts - 1) if row.attempts < MAX_ATTEMPTS else None
        _release(db, [row], run_at=retry_at, error=error)


def release_all(db: Db) -> None:
    """For a process that knows itself to be the only worker: whoever held these leases is gone."""
    db.execute(update(Job).where(Job.lease.is_not(None)).values(lease=None, again_at=None, run_at=db.now))


Held = Row[int, float | None, int]


def _held(db: Db, lease: Lease) -> list[Held]:
    """The lease's jobs, less those that another worker took after it ran out."""
    return list(db.connection().execute(_HELD, {"ids": list(lease.keys), "token": lease.token}))


def _release(db: Db, rows: list[Held], **values: object) -> None:
    _set(db, rows, lease=None, again_at=None, **values)


def _set(db: Db, rows: list[Held], **values: object) -> None:
    db.connection().execute(update(Job).where(Job.id.in_([row.id for row in rows])).values(**values))
