"""The evidence that was last gathered for each lesson."""

from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, LessonId, RepoId


class Checkup(Base):
    __tablename__ = "checkups"

    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True)
    repo_id: Mapped[RepoId] = mapped_column(index=True)
    revision: Mapped[str]  # of the lesson's words
    digest: Mapped[str]  # of the evidence
    as_of: Mapped[float]  # the time of the code that it was gathered from
    judged: Mapped[bool] = mapped_column(default=False)  # by a reader
    # Kept only while it waits for a reader.
    evidence: Mapped[dict[str, Any] | None]
