"""Hand stored deliveries to their handlers, and prune the old ones."""

import logging
from collections import defaultdict
from typing import Any

from sqlalchemy import Row, delete, select, update

from okl.base.times import DAY, HOUR, seconds
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import batch_job, every
from okl.platform.logs import log_context
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.inbox.handlers import Arrival, handlers_for
from okl.records.inbox.receive import decode_envelope
from okl.records.inbox.tables import Delivery
from okl.records.repos.registry import is_erased, note_repo

log = logging.getLogger(__name__)
_PRUNED_AT_ONCE = 2000


# On SQLite, webhooks wait while a batch is written.
@batch_job("inbox.handle", size=100)
def handle_deliveries(service: Service, keys: list[str]) -> None:
    by_repo: defaultdict[int | None, list[int]] = defaultdict(list)
    with service.read() as db:
        wanted = select(Delivery.id, Delivery.github_repo_id).where(
            Delivery.id.in_([int(key) for key in keys])
        )
        for delivery_id, repo in db.execute(wanted):
            by_repo[repo].append(delivery_id)
    # One transaction per repository, because each locks its own.
    for ids in by_repo.values():
        with service.write() as db:
            rows = select(Delivery.__table__).where(Delivery.id.in_(ids)).order_by(Delivery.id)
            for delivery in db.connection().execute(rows):
                with log_context(delivery=delivery.guid):
                    _handle(db, delivery)
            db.connection().execute(update(Delivery).where(Delivery.id.in_(ids)).values(handled_at=db.now))


def _handle(db: Db, delivery: Row[Any]) -> None:
    envelope, repo = decode_envelope(delivery.body), None
    if envelope.repository:
        if is_erased(
            db, envelope.repository.id, envelope.repository.full_name
        ):  # while this was being stored
            db.connection().execute(delete(Delivery).where(Delivery.id == delivery.id))
            return
        parts = (envelope.repository, envelope.pull_request, envelope.issue, envelope.comment)
        at = max(seconds(part.updated_at) for part in parts if part)
        if not at and delivery.event == "repository":
            at = delivery.received_at
        repo = note_repo(db, envelope.repository, at)
    arrival = Arrival(delivery.live, delivery.received_at, repo)
    try:
        for handler in handlers_for(delivery.event, delivery.action):
            if repo or not handler.needs_repo:
                handler.function(db, handler.decoder.decode(delivery.body), arrival)
    except Exception as error:
        error.add_note(f"while handling delivery {delivery.guid}")
        raise
    log.debug("Handled %s %s", delivery.event, delivery.action)


@every(HOUR, "inbox.prune")
def prune_deliveries(service: Service) -> None:
    """Raw payloads are not redacted, so they are kept only as long as they help to trace a fault."""
    with service.write() as db:
        cutoff = db.now - db.settings.retention_days * DAY
        ids = db.scalars(select(Delivery.id).where(Delivery.handled_at < cutoff).limit(_PRUNED_AT_ONCE)).all()
        db.connection().execute(delete(Delivery).where(Delivery.id.in_(ids)))
        if len(ids) == _PRUNED_AT_ONCE:
            enqueue(db, "inbox.prune", at=db.now)
