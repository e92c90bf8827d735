"""What operators see of the queue, and how they retry a failed job."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import func, select

from okl.base.errors import NotFound
from okl.base.times import moment
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.tables import Heartbeat, Job
from okl.platform.jobs.worker import HEARTBEAT_SECONDS
from okl.platform.store.session import Db


class QueueCounts(Struct):
    pending: int
    failed: int
    oldest_pending_seconds: float


class FailedJob(Struct):
    id: int
    name: str
    key: str
    attempts: int
    error: str
    queued_at: datetime


class WorkerHealth(Struct):
    name: str
    seen_at: datetime
    alive: bool


def queue_counts(db: Db) -> QueueCounts:
    waiting = Job.run_at.is_not(None) & ~Job.timer
    pending, failed, oldest = db.execute(
        select(
            func.count().filter(waiting),
            func.count().filter(Job.run_at.is_(None)),
            func.min(Job.queued_at).filter(waiting),
        )
    ).one()
    return QueueCounts(pending, failed, max(db.now - oldest, 0) if oldest else 0)


def failed_jobs(db: Db, limit: int = 200) -> list[FailedJob]:
    jobs = db.scalars(select(Job).where(Job.run_at.is_(None)).order_by(Job.id.desc()).limit(limit))
    return [FailedJob(j.id, j.name, j.key, j.attempts, j.error or "", moment(j.queued_at)) for j in jobs]


def retry_failed(db: Db, job_id: int | None = None) -> int:
    """Retry one failed job, or all of them. Returns how many."""
    failed = select(Job).where(Job.run_at.is_(None))
    jobs = db.scalars(failed if job_id is None else failed.where(Job.id == job_id)).all()
    if job_id is not None and not jobs:
        raise NotFound(f"There is no failed job {job_id}.")
    for job in jobs:
        enqueue(db, job.name, job.key, priority=job.priority)
    return len(jobs)


def workers(db: Db) -> list[WorkerHealth]:
    beats = db.scalars(select(Heartbeat).order_by(Heartbeat.seen_at.desc()))
    return [
        WorkerHealth(b.worker, moment(b.seen_at), db.now - b.seen_at < 3 * HEARTBEAT_SECONDS) for b in beats
    ]
