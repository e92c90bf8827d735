"""Judge a pattern by what it flags in the changes that a team accepted after its rule first came up."""

from msgspec.structs import replace

from okl.engine.detectors.values import Backtest, MatchCount, Origin, Outcome
from okl.engine.gate.values import DetectorKind

# Finding nothing in less code than this says nothing about a pattern.
FEWEST_CHANGES, FEWEST_COMPANION_CHANGES = 10, 5
FEWEST_LINES, FEWEST_HUNK_LINES = 200, 2000
_SHARE_PER_SUPPORT, _LARGEST_SHARE = 0.01, 0.03
# Reviewers miss much, so true findings may be many. Above this, the team does not keep the rule.
_LARGEST_CONFIRMED_SHARE = 0.25


def judge(counts: Backtest, kind: DetectorKind, origin: Origin, objected_pulls: int) -> Backtest:
    """Gives the counts their outcome and its reason. Older code can speak for a pattern, never against it."""
    share = _allowed_share(counts, kind, origin, objected_pulls)
    since, earlier, branch = counts.merged, counts.earlier, counts.branch

    def too_many(count: MatchCount) -> bool:
        return count.places_hit > max(kind != "companion", count.places * share)

    def enough(count: MatchCount) -> bool:
        if kind in ("ast", "regex"):
            lines = FEWEST_LINES if counts.commit else FEWEST_HUNK_LINES
            return count.places >= FEWEST_CHANGES and count.lines >= lines
        return count.places >= (FEWEST_COMPANION_CHANGES if kind == "companion" else FEWEST_CHANGES)

    def verdict(outcome: Outcome, reason: str) -> Backtest:
        return replace(counts, outcome=outcome, reason=reason)

    flagged = f"it flags {since.places_hit} of {since.places} other changes since the rule came up"
    if too_many(since):
        return verdict("failed", flagged)
    if enough(since):
        return verdict("passed", flagged + ", rightly by the reader's account" * counts.confirmed)
    ever = MatchCount(
        since.lines + earlier.lines, since.places + earlier.places, since.places_hit + earlier.places_hit
    )
    if enough(ever) and not too_many(ever):
        return verdict(
            "passed", f"it flags {ever.places_hit} of {ever.places} other changes, older ones included"
        )
    if (
        branch
        and branch.lines >= FEWEST_LINES
        and branch.places > 2 * branch.places_hit
        and not too_many(branch)
    ):
        return verdict(
            "passed", f"it matches in {branch.places_hit} of {branch.places} files on the default branch"
        )
    return verdict(
        "inconclusive", f"too little was merged since the rule came up to judge it by ({since.lines} lines)"
    )


def _allowed_share(counts: Backtest, kind: DetectorKind, origin: Origin, objected_pulls: int) -> float:
    if counts.confirmed:
        return _LARGEST_CONFIRMED_SHARE
    if kind == "companion":
        return _LARGEST_SHARE
    stated = origin in ("person", "words", "model")
    support = stated + max(objected_pulls, 1) if stated or objected_pulls > 1 else 0
    return min(support * _SHARE_PER_SUPPORT, _LARGEST_SHARE)
