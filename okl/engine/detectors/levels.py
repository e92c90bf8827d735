"""How far a detector may go: watch in `shadow`, `warn`, or `block`."""

from typing import Annotated

from msgspec import Meta, Struct

from okl.engine.gate.values import Level
from okl.engine.lessons.values import LIVE, State

LEVELS: tuple[Level, ...] = ("shadow", "warn", "block")
HAS_EARNED_BLOCK = "it has earned blocking, which takes a maintainer"


class DetectorThresholds(Struct, frozen=True):
    block_pulls: Annotated[int, Meta(ge=1)] = 3
    demote_findings: Annotated[int, Meta(ge=1)] = 10
    demote_share: Annotated[float, Meta(ge=0, le=1)] = 0.1


class Standing(Struct, frozen=True, kw_only=True):
    """All that counts. Thumbs are not here. Findings count from the maintainer's last order."""

    lesson_state: State
    passed_backtest: bool = False
    failed_backtest: bool = False
    objected_pulls: int = 0
    let_through_pulls: int = 0
    repeated: bool = False
    blocks_already: bool = False  # in an older store, a detector could come to block by itself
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
    if standing.blocks_already and not (standing.failed_backtest or standing.dismissed):
        return "block", "it came to block under an earlier version of okl"
    if not standing.passed_backtest:
        return "shadow", "it has not passed a backtest"
    if standing.lesson_state != "active" and not standing.repeated:
        return "shadow", "it passed a backtest, but its lesson is a candidate that came up only once"
    objected = standing.objected_pulls
    is_kept = objected >= thresholds.block_pulls and standing.let_through_pulls < objected
    if is_kept and standing.lesson_state == "active" and not standing.dismissed:
        return "warn", HAS_EARNED_BLOCK
    return "warn", "it passed a backtest"
