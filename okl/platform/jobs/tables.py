"""The job queue, the schedules' next turns, and the workers' heartbeats."""

from sqlalchemy import Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id


class Job(Base):
    """Work that is still to do. A finished job's row is deleted."""

    __tablename__ = "jobs"
    __table_args__ = (
        UniqueConstraint("name", "key"),
        Index(None, "lane", "priority", "run_at"),
        Index(None, "name", "priority", "run_at"),
    )

    id: Mapped[Id]
    name: Mapped[str]
    # Sorted as Python sorts it, so that all writers lock rows in one order.
    key: Mapped[str] = mapped_column(Text().with_variant(Text(collation="C"), "postgresql"))
    lane: Mapped[str]
    priority: Mapped[int]
    timer: Mapped[bool]
    queued_at: Mapped[float]
    # While leased, this is when the lease ends, so an abandoned job is simply due again. None means failed.
    run_at: Mapped[float | None]
    lease: Mapped[str | None]
    # Set when the job is asked for again while it runs.
    again_at: Mapped[float | None]
    attempts: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]


class Schedule(Base):
    __tablename__ = "schedules"

    name: Mapped[str] = mapped_column(primary_key=True)
    next_at: Mapped[float]


class Heartbeat(Base):
    __tablename__ = "heartbeats"

    worker: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[float]
