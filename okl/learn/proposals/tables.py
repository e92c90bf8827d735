"""Changes to lessons that agents have asked for. A new lesson that one proposes is a source instead."""

from typing import Any

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id, LessonId, RepoId


class ProposedChange(Base):
    __tablename__ = "proposed_changes"
    __table_args__ = (UniqueConstraint("lesson_id", "digest"), Index(None, "repo_id", "state", "id"))

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    lesson_id: Mapped[LessonId]
    action: Mapped[str]  # update or retire
    fields: Mapped[dict[str, Any]]
    digest: Mapped[str]  # of the action and the fields, so that a repeat is counted
    reason: Mapped[str]
    author: Mapped[str]
    count: Mapped[int] = mapped_column(default=0)
    state: Mapped[str] = mapped_column(default="pending")  # pending, accepted or rejected
    decided_by: Mapped[str | None]
    created_at: Mapped[float]
