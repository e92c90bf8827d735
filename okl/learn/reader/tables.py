"""Answers already paid for, each day's spending, and how reading goes in each repository."""

from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, RepoId


class Answer(Base):
    __tablename__ = "llm_answers"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]
    at: Mapped[float] = mapped_column(index=True)


class Spending(Base):
    __tablename__ = "llm_spending"

    day: Mapped[int] = mapped_column(primary_key=True)  # since the epoch, in UTC
    tokens: Mapped[int]


class ReaderState(Base):
    """A repository has one question out at a time, since each answer changes the next question."""

    __tablename__ = "reader_states"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    calls: Mapped[int] = mapped_column(default=0)
    tokens: Mapped[int] = mapped_column(default=0)
    batch_size: Mapped[int]
    # Questions in a row that got no usable answer, the last one's cause, and until when the server holds off.
    failures: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str | None]
    paused_until: Mapped[float] = mapped_column(default=0)

    # The question that is out. `subject` has the ids behind its numbers, and none of its text.
    lease: Mapped[str | None]
    holder: Mapped[str | None]  # a digest of the name of the token that took it
    leased_until: Mapped[float] = mapped_column(default=0)
    task: Mapped[str | None]
    subject: Mapped[dict[str, Any] | None]
