"""The queue's own housekeeping."""

from sqlalchemy import delete

from okl.base.times import HOUR
from okl.platform.jobs.registry import every
from okl.platform.jobs.tables import Heartbeat
from okl.platform.service import Service


@every(HOUR, "work.forget_workers")
def forget_workers(service: Service) -> None:
    with service.write() as db:
        db.execute(delete(Heartbeat).where(Heartbeat.seen_at < db.now - HOUR))
