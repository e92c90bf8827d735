"""The inbox."""

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id


class Delivery(Base):
    __tablename__ = "deliveries"

    id: Mapped[Id]
    # Of the delivery's id and body together, so a redelivery finds its row and a reused id loses nothing.
    digest: Mapped[bytes] = mapped_column(unique=True)
    guid: Mapped[str]
    event: Mapped[str]
    action: Mapped[str]
    github_repo_id: Mapped[int | None] = mapped_column(index=True)
    # False for replayed and backfilled history, about which okl never posts.
    live: Mapped[bool]
    received_at: Mapped[float]
    handled_at: Mapped[float | None] = mapped_column(index=True)
    body: Mapped[bytes]
