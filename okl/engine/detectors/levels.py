"""How far a detector may go: watch in `shadow`, `warn`, or `block`."""

from typing import Annotated

from msgspec import Meta, Struct

from okl.engine.gate.values import Level
from okl.engine.lessons.values import LIVE, State

LEVELS: tuple[Level, ...] = ("shadow", "warn", "block")


class DetectorThresholds(Struct, frozen=True):
    block_pulls: Annotated[int, Meta(ge=1)] = 3
    demote_findings: Annotated[int, Meta(ge=1)] = 10
    demote_share: Annotated[float, Meta(ge=0, le=1)] = 0.1


class Standing(Struct, frozen=True, kw_only=True):
    """All that counts. Thumbs are not here. Findings count from the maintainer's last order."""

    lesson_state: State
    passed_backtest: bool = False
    objected_pulls: int = 0
    let_through_pulls: int = 0
    by_model: bool = False
    ordered: Level | None = None
    findings: int = 0
    dismissed: int = 0


def decide(standing: Standing, thresholds: DetectorThresholds) -> tuple[Level, str]:
    if standing.lesson_state not in LIVE:
        return "shadow", f"its lesson is {standing.lesson_state}"
    level, reason = _earned(standing, thresholds)
    judged = standing.findings >= thresholds.demote_findings
    if level != "shadow" and judged and standing.dismissed / standing.findings > thresholds.demote_share:
        return LEVELS[
            LEVELS.index(level) - 1
        ], f"{standing.dismissed} of {standing.findings} findings were dismissed"
    return level, reason


def _earned(standing: Standing, thresholds: DetectorThresholds) -> tuple[Level, str]:
    if standing.ordered:
        return standing.ordered, "a maintainer set this level"
    if not standing.passed_backtest:
        return "shadow", "it has not passed a backtest"
    if standing.lesson_state != "active":
        return "shadow", "it passed a backtest, but its lesson is only a candidate"
    if standing.by_model:
        return "warn", "it passed a backtest; a model's pattern blocks only when a maintainer says so"
    if standing.objected_pulls < thresholds.block_pulls:
        return "warn", "its lesson is active and it passed a backtest"
    if standing.let_through_pulls >= standing.objected_pulls:
        return (
            "warn",
            "reviewers let it through as often as they object to it, so it does not block by itself",
        )
    if standing.dismissed:
        return "warn", "a finding was dismissed, so it blocks only when a maintainer says so"
    objected = f"matches what reviewers objected to on {standing.objected_pulls} merged pull requests"
    return "block", f"it passed a backtest and {objected}"
