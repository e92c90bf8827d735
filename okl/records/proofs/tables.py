"""Every run of a lesson's check, and the proof that the passes add up to."""

from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id, Json, LessonId, RepoId


class ProofRun(Base):
    __tablename__ = "proof_runs"
    __table_args__ = (Index(None, "repo_id", "lesson_id", "id"),)

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    lesson_id: Mapped[LessonId] = mapped_column(index=True)
    at: Mapped[float]
    actor: Mapped[str]
    passed: Mapped[bool]
    command: Mapped[str]
    output: Mapped[str]


class StoredProof(Base):
    """Exists once a check has passed. A shared lesson has one for each repository that verified it."""

    __tablename__ = "proofs"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True, index=True)
    paths: Mapped[list[str]]  # empty for the lesson's own
    runs: Mapped[list[dict[str, Any]]] = mapped_column(Json)
    # The governed content of the latest run, or of the default branch if that was seen later.
    content: Mapped[str]
    standing: Mapped[str]
