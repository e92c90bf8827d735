"""What deleting rows leaves behind: raw deliveries that mention them, and their bytes in SQLite's files."""

import re

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.exc import OperationalError

from okl.base.errors import Unavailable
from okl.base.times import MINUTE
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import job
from okl.platform.jobs.tables import Job
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.inbox.erased_people import without_erased_people
from okl.records.inbox.tables import Delivery

COMPACT = "erasure.compact"


def erase_deliveries(service: Service, mention: str, *among: ColumnElement[bool]) -> None:
    """Those that are still to be handled hold other people's work too, so they are only cut down."""
    pattern = re.compile(mention.encode(), re.IGNORECASE)
    with service.read() as db:
        stored = select(Delivery.id, Delivery.body).where(*among).execution_options(yield_per=50)
        ids = [number for number, body in db.execute(stored) if pattern.search(body)]
    for some in chunks(ids):
        with service.write() as db:
            db.execute(delete(Delivery).where(Delivery.id.in_(some), Delivery.handled_at.is_not(None)))
            for delivery in db.scalars(select(Delivery).where(Delivery.id.in_(some)).with_for_update()).all():
                if body := without_erased_people(db, delivery.body):
                    delivery.body = body
                else:
                    db.delete(delivery)


def compact_in_any_case(db: Db) -> None:
    """Call as an erasure starts. If it never gets as far as `compact`, a job does that."""
    enqueue(db, COMPACT, at=db.now + 5 * MINUTE)


@job(COMPACT)
def compact(service: Service, _: str = "") -> None:
    """Free pages and the write-ahead log keep deleted text, so both files are written anew."""
    if service.engine.dialect.name == "sqlite" and (cause := _rewrite_sqlite(service)):
        raise Unavailable(
            f"It is erased, but okl.db could not be rewritten ({cause}), so its text can still be found in "
            "that file. okl tries again within five minutes, and `okl jobs` shows if that fails."
        )
    with service.write() as db:
        db.execute(delete(Job).where(Job.name == COMPACT, Job.lease.is_(None)))


def _rewrite_sqlite(service: Service) -> str | None:
    """Says what stood in the way."""
    try:
        with service.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    except OperationalError as error:
        return str(error.orig)
    return "a backup or another program is reading it" if is_busy else None
