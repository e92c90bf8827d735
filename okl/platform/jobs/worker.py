"""Run the jobs that are due. The embedded threads and the Celery tasks both call this."""

import logging
import os
import socket
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import delete, select, update

from okl.base.text.sanitise import clean_code
from okl.platform.jobs import leases
from okl.platform.jobs.leases import MAX_ATTEMPTS, Lease
from okl.platform.jobs.queue import BULK, enqueue, inherited_priority
from okl.platform.jobs.registry import JOBS, LANES, Lane, Later
from okl.platform.jobs.tables import Heartbeat, Job, Schedule
from okl.platform.logs import log_context
from okl.platform.service import Service
from okl.platform.store.session import Db

log = logging.getLogger(__name__)
# A job that hangs for longer loses its lease, and another worker may take it.
_LONGEST_JOB_SECONDS = 900
SWEEP_SECONDS = 1
HEARTBEAT_SECONDS = 10


class Worker:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.heartbeat_seconds = min(HEARTBEAT_SECONDS, service.settings.lease_seconds / 4)
        self._running: dict[str, Lease] = {}

    def drain(self, lane: Lane, should_stop: Callable[[], bool] = lambda: False) -> bool:
        """Run the lane's due jobs until none is left. Says whether there were any."""
        worked = False
        while not should_stop():
            with self.service.write() as db:
                lease = leases.take(db, lane)
            if lease is None:
                break
            self._running[lease.token] = lease
            try:
                self._run(lease)
            finally:
                del self._running[lease.token]
            worked = True
        return worked

    def drain_all(self) -> None:
        """Run jobs in this thread until no lane has any that is due."""
        while sum(self.drain(lane) for lane in LANES):
            pass

    def heartbeat(self) -> None:
        for lease in list(self._running.values()):
            with self.service.write() as db:
                if db.now - lease.taken_at < _LONGEST_JOB_SECONDS:
                    leases.renew(db, lease)
        with self.service.write() as db:
            db.merge(Heartbeat(worker=self.name, seen_at=db.now))

    def sign_off(self) -> None:
        with self.service.write() as db:
            db.execute(delete(Heartbeat).where(Heartbeat.worker == self.name))

    def _run(self, lease: Lease) -> None:
        try:
            self._call(lease)
        except Later as later:
            cause = clean_code(str(later.__cause__))[:1000] if later.__cause__ else None
            with self.service.write() as db:
                leases.postpone(db, lease, later.at, cause)
        except Exception as error:  # whatever a job raises must not stop the worker
            if len(lease.keys) > 1:
                for job_id, key in lease.keys.items():
                    self._run(replace(lease, keys={job_id: key}))
                return
            log.exception("Job %s %s failed on attempt %d", lease.name, *lease.keys.values(), lease.attempt)
            with self.service.write() as db:
                leases.fail(db, lease, clean_code(f"{type(error).__name__}: {error}")[:1000])
        else:
            with self.service.write() as db:
                leases.finish(db, lease)

    def _call(self, lease: Lease) -> None:
        if lease.attempt > MAX_ATTEMPTS:
            raise RuntimeError("the worker died or hung on each attempt")
        previous = inherited_priority.set(lease.priority)
        try:
            with log_context(job=lease.name):
                JOBS[lease.name].run(self.service, list(lease.keys.values()))
        finally:
            inherited_priority.reset(previous)


def sweep(service: Service) -> None:
    """Start the schedules whose turn has come, and wake the lanes that have due jobs.

    This finds what a lost wake-up left behind. Running it twice at once does no harm.
    """
    with service.write() as db:
        turns = dict(db.execute(select(Schedule.name, Schedule.next_at)).all())
        for name, kind in JOBS.items():
            if kind.every and turns.get(name, 0) <= db.now and _take_turn(db, name, kind.every):
                enqueue(db, name, at=db.now, priority=BULK)
        for lane in LANES:
            if db.scalar(select(Job.id).where(Job.lane == lane, Job.run_at <= db.now).limit(1)):
                db.lanes_to_wake.add(lane)


def _take_turn(db: Db, name: str, interval: float) -> bool:
    db.execute(db.upsert(Schedule).values(name=name, next_at=0).on_conflict_do_nothing())
    turn = update(Schedule).where(Schedule.name == name, Schedule.next_at <= db.now)
    return db.connection().execute(turn.values(next_at=db.now + interval)).rowcount == 1
