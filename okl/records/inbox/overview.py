"""What operators see of the inbox. Payloads are never shown."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import select

from okl.base.times import moment
from okl.platform.store.session import Db
from okl.records.inbox.tables import Delivery
from okl.records.repos.tables import Repo


class DeliveryView(Struct):
    guid: str
    event: str
    action: str
    repo: str | None
    live: bool
    received_at: datetime
    handled: bool


def recent_deliveries(db: Db, limit: int = 50) -> list[DeliveryView]:
    columns = (Delivery.guid, Delivery.event, Delivery.action, Repo.name, Delivery.live, Delivery.received_at)
    rows = db.execute(
        select(*columns, Delivery.handled_at)
        .outerjoin(Repo, Repo.github_id == Delivery.github_repo_id)
        .order_by(Delivery.id.desc())
        .limit(limit)
    )
    return [
        DeliveryView(guid, event, action, repo, live, moment(received_at), handled_at is not None)
        for guid, event, action, repo, live, received_at, handled_at in rows
    ]
