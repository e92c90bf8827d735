"""Commits that CI ran on, each job's result, and the failures that those add up to. No whole log is kept."""

from typing import Any

import msgspec
from sqlalchemy import ForeignKey, ForeignKeyConstraint, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from okl.engine.ci.curation import Diagnosis
from okl.engine.ci.explain import Explanation
from okl.platform.store.base import Base, Id, RepoId


class CiCommit(Base):
    __tablename__ = "ci_commits"
    __table_args__ = (Index(None, "repo_id", "pr"), Index(None, "repo_id", "branch", "pushed_at"))

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    sha: Mapped[str] = mapped_column(primary_key=True)
    pr: Mapped[int | None]
    base_sha: Mapped[str] = mapped_column(default="")
    # One of the repository's own branches, never a fork's branch of the same name.
    branch: Mapped[str | None]
    pushed_at: Mapped[float]
    noted_at: Mapped[float] = mapped_column(index=True)


class CiResult(Base):
    """One attempt of one job, check or status, however many events reported it."""

    __tablename__ = "ci_results"
    __table_args__ = (
        ForeignKeyConstraint(
            ["repo_id", "sha"], ["ci_commits.repo_id", "ci_commits.sha"], ondelete="CASCADE"
        ),
        UniqueConstraint("repo_id", "sha", "key"),
    )

    id: Mapped[Id]
    repo_id: Mapped[int]
    sha: Mapped[str]
    key: Mapped[str]
    workflow: Mapped[str]
    job: Mapped[str]
    passed: Mapped[bool]
    url: Mapped[str]
    finished_at: Mapped[float]
    live: Mapped[bool]
    fingerprint: Mapped[str] = mapped_column(default="")
    # Shared by failures that resemble each other. None for a pass, an unread log, or one that does not count.
    family: Mapped[str | None]
    explanation: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)


class CiFailure(Base):
    """One way of failing on one commit, in however many jobs."""

    __tablename__ = "ci_failures"
    __table_args__ = (
        UniqueConstraint("repo_id", "sha", "family"),
        Index(None, "repo_id", "family"),
        Index(None, "repo_id", "topic"),
        Index(None, "repo_id", "failed_at"),
    )

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    sha: Mapped[str]
    family: Mapped[str]
    fingerprint: Mapped[str]
    pr: Mapped[int | None]
    jobs: Mapped[list[str]]
    url: Mapped[str]
    failed_at: Mapped[float]
    noted_at: Mapped[float] = mapped_column(index=True)
    live: Mapped[bool]
    explanation: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    outcome: Mapped[str]
    passed_sha: Mapped[str | None]
    # From comparing the two commits: `Fix.difference` or "unknown", and what a change shows.
    difference: Mapped[str | None]
    examined: Mapped[dict[str, Any] | None]
    # Failures with one topic teach one lesson.
    topic: Mapped[str | None]
    source_id: Mapped[int | None] = mapped_column(ForeignKey("sources.id", ondelete="SET NULL"), index=True)

    @property
    def log(self) -> Explanation:
        return msgspec.convert(self.explanation, Explanation)

    @property
    def finding(self) -> Diagnosis | None:
        return msgspec.convert(self.examined, Diagnosis | None)
