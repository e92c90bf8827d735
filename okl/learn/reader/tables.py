"""Answers already paid for, and each day's spending."""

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
