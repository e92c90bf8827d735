"""The ranker's stored work, the briefing log, and what came of briefings."""

from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id, LessonId, RepoId


class StoredEntry(Base):
    """Saves a starting process from reading every lesson's text again. Out of date rows are passed over."""

    __tablename__ = "briefing_entries"
    __table_args__ = (Index(None, "lesson_id", "version", "model"),)

    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True)
    version: Mapped[int]
    model: Mapped[int]
    packed: Mapped[bytes]


class LoggedBriefing(Base):
    """Ids and scores only: never a prompt, a path or code."""

    __tablename__ = "briefings"
    __table_args__ = (Index(None, "repo_id", "at"),)

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    at: Mapped[float] = mapped_column(index=True)
    channel: Mapped[str]
    scores: Mapped[dict[str, Any]]


class Showing(Base):
    """How often a lesson was briefed in a repository. It outlives the log."""

    __tablename__ = "showings"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True, index=True)
    times: Mapped[int]
    first_at: Mapped[float | None]  # None in a row from before this was kept
    last_at: Mapped[float]


class ReportedOutcome(Base):
    """One a day for each reporter, so that an agent in a loop cannot pile them up."""

    __tablename__ = "outcomes"

    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True)
    repo_id: Mapped[RepoId] = mapped_column(primary_key=True, index=True)
    reporter: Mapped[str] = mapped_column(primary_key=True)
    day: Mapped[int] = mapped_column(primary_key=True)
    outcome: Mapped[str]
