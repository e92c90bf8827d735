"""The queue's own housekeeping."""

from sqlalchemy import delete

from okl.service import Service
from okl.times import HOUR
from okl.work.registry import every
from okl.work.tables import Heartbeat


@every(HOUR, "work.forget_workers")
def forget_workers(service: Service) -> None:
    with service.write() as db:
        db.execute(delete(Heartbeat).where(Heartbeat.seen_at < db.now - HOUR))
