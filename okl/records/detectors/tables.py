"""Each lesson's detector, and what became of its findings."""

from hashlib import sha256
from typing import Any

import msgspec
from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from okl.engine.detectors.values import Backtest
from okl.engine.gate.values import Detector
from okl.platform.store.base import Base, LessonId, RepoId


class StoredDetector(Base):
    __tablename__ = "detectors"

    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True)
    repo_id: Mapped[RepoId] = mapped_column(index=True)
    # None once a person has removed it, so that it is not drafted again.
    spec: Mapped[dict[str, Any] | None]
    origin: Mapped[str]
    # The merged pull requests on which it matches what reviewers objected to.
    pulls: Mapped[list[int]] = mapped_column(default=list)
    outcome: Mapped[str | None]
    backtest: Mapped[dict[str, Any] | None]
    tested_at: Mapped[float | None]
    ordered: Mapped[str | None]  # the level that a maintainer set
    # Findings from before a new pattern or a maintainer's order say nothing about it.
    counted_from: Mapped[float]
    level: Mapped[str] = mapped_column(default="shadow")
    reason: Mapped[str] = mapped_column(default="")

    @property
    def detector(self) -> Detector:
        return msgspec.convert(self.spec, Detector)

    @property
    def revision(self) -> str:
        """Names the pattern that someone was shown."""
        return sha256(msgspec.json.encode(self.spec, order="sorted")).hexdigest()[:12]

    @property
    def result(self) -> Backtest | None:
        return msgspec.convert(self.backtest, Backtest | None)

    @property
    def outlives_merge(self) -> bool:
        """Its lesson was merged into one that has another detector, so it runs as long as that lesson does."""
        return bool(self.spec and self.spec.get("lesson_id"))


class Drafting(Base):
    """How far the reader has come with a lesson's pattern."""

    __tablename__ = "draftings"

    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True)
    seen: Mapped[int]  # the lesson's, when it was last asked about
    rounds: Mapped[int]  # answers so far; 0 once there is nothing more to ask
    # The last pattern, if it could not be kept. Empty if the reader said that there is none.
    refused: Mapped[dict[str, Any] | None]


class StoredFinding(Base):
    """A finding on a pull request. It holds no code."""

    __tablename__ = "findings"
    __table_args__ = (Index(None, "repo_id", "pr"),)

    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True)
    pr: Mapped[int] = mapped_column(primary_key=True)  # 0 for a false finding reported from a local run
    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    repo_id: Mapped[RepoId]
    path: Mapped[str] = mapped_column(default="")
    line: Mapped[int] = mapped_column(default=0)
    shown: Mapped[bool] = mapped_column(default=True)  # a shadow finding is not
    # `open`, `gone` or `waiving` until the merge, and then `ignored`, `fixed` or `waived`. Or `dismissed`.
    fate: Mapped[str]
    person: Mapped[str] = mapped_column(default="")
    note: Mapped[str] = mapped_column(default="")
    at: Mapped[float]
