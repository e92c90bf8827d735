"""Which state a lesson is in, and why. docs/architecture.md draws the states.

The answer depends on the set of facts alone, never on their order or on how often one is repeated.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, cast

from msgspec import Meta, Struct

from okl.base.times import DAY
from okl.engine.lessons.values import LIVE, State, Verdict

Positive = Annotated[int, Meta(ge=1)]
ActionKind = Literal["approve", "enable", "disable", "retire", "hold"]
# How far the sources carry a lesson, from best to worst.
Backing = Literal["merged", "open", "untrusted", "none"]
_APPLIED_FIX_WEIGHT = 2
OUTDATED = "It is outdated: see"


class Thresholds(Struct, frozen=True, kw_only=True):
    promote_pulls: Positive = 3
    promote_supported_pulls: Positive = 2
    disable_objections: Positive = 3
    candidate_idle_days: Positive = 90


class SourceFact(Struct, frozen=True, kw_only=True):
    id: int = 0
    pr: int | None
    pull: Literal["open", "merged", "closed"]
    author: str = ""
    verdict: Verdict = "keep"
    trusted: bool = True
    withdrawn: bool = False
    reverted: bool = False
    applied: bool = False
    on_side_branch: bool = False  # merged there, and so still open


class Opinion(Struct, frozen=True):
    """A trusted person's thumb or objection."""

    person: str
    supports: bool
    at: float
    unmerged: bool = False  # given in a thread whose pull request has not merged


class MaintainerAction(Struct, frozen=True):
    """A maintainer's explicit decision. `value` says how it was retired, or which state is held."""

    kind: ActionKind
    person: str
    at: float
    value: str = ""
    note: str = ""
    unmerged: bool = False


class Evidence(Struct, frozen=True, kw_only=True):
    sources: Sequence[SourceFact] = ()
    opinions: Sequence[Opinion] = ()
    actions: Sequence[MaintainerAction] = ()
    recorded_by: str | None = None
    last_activity: float = 0
    outdated_by: str = ""  # the file and line that contradict it


class Decision(Struct, frozen=True):
    state: State
    reason: str
    action: MaintainerAction | None = None


def decide(evidence: Evidence, thresholds: Thresholds, now: float) -> Decision:
    backing, sources = backing_of(evidence.sources)
    released = backing == "merged" or evidence.recorded_by is not None
    # Praise in a thread waits for that thread's merge. An objection does not.
    actions = [a for a in evidence.actions if not (a.unmerged and a.kind in ("approve", "enable"))]
    actions.sort(key=lambda a: (a.at, a.kind in ("disable", "retire"), a.kind, a.person, a.value, a.note))
    last = actions[-1] if actions else None
    if last and (ruling := _ruling(last, released)):
        return ruling
    stances = _stances(evidence.opinions)
    if not last and (objection := _outvoted(stances, sources, thresholds)):
        return objection
    if not released:
        return _unreleased(backing, sources)
    if approval := next((a for a in reversed(actions) if a.kind == "approve"), None):
        return Decision("active", f"{approval.person} approved it.", approval)
    if evidence.recorded_by is not None:
        return Decision("active", f"{evidence.recorded_by} recorded it.")
    counted = _by_the_counts(sources, stances, last, thresholds, now - evidence.last_activity)
    if evidence.outdated_by and not last and counted.state in LIVE:
        return Decision("disabled", f"{OUTDATED} {evidence.outdated_by}.")
    return counted


def backing_of(sources: Iterable[SourceFact]) -> tuple[Backing, list[SourceFact]]:
    """The best group of sources that is enough for a lesson. Only these may word it."""
    everything = list(sources)
    standing = [s for s in everything if not s.withdrawn and s.pull != "closed"]
    trusted = [s for s in standing if s.trusted]
    merged = [s for s in trusted if s.pull == "merged"]
    groups: dict[Backing, list[SourceFact]] = {"merged": merged, "open": trusted, "untrusted": standing}
    return next(((name, group) for name, group in groups.items() if teaches(group)), ("none", everything))


def teaches(sources: Sequence[SourceFact]) -> bool:
    """One thread worth keeping is enough, and so is a near miss that came up on two pull requests."""
    return (
        any(s.verdict == "keep" for s in sources) or len({s.pr for s in sources if s.verdict == "unsure"}) > 1
    )


def _ruling(action: MaintainerAction, released: bool) -> Decision | None:
    note = f": {action.note.rstrip('.')}." if action.note else "."
    if action.kind == "disable":
        return Decision("disabled", f"{action.person} disabled it{note}", action)
    if action.kind == "retire":
        return Decision("retired", f"{action.person} retired it as {action.value}{note}", action)
    if action.kind == "hold" and (released or action.value not in LIVE):
        return Decision(cast(State, action.value), f"{action.person} put it back to {action.value}.", action)
    return None


def _stances(opinions: Iterable[Opinion]) -> dict[str, bool]:
    """Each person counts once, with their latest opinion."""
    counted = [o for o in opinions if not (o.unmerged and o.supports)]
    return {o.person: o.supports for o in sorted(counted, key=lambda o: (o.at, not o.supports))}


def _outvoted(stances: dict[str, bool], sources: list[SourceFact], thresholds: Thresholds) -> Decision | None:
    against = {person for person, supports in stances.items() if not supports}
    merged = [s for s in sources if s.trusted and s.pull == "merged" and not s.withdrawn]
    backers = ({s.author for s in merged} | set(stances)) - against
    support = len(backers) + _APPLIED_FIX_WEIGHT * len({s.pr for s in merged if s.applied})
    if len(against) >= thresholds.disable_objections and len(against) > support:
        return Decision(
            "disabled", f"{len(against)} trusted people are against it, which outweighs its support."
        )
    return None


def _unreleased(backing: Backing, sources: list[SourceFact]) -> Decision:
    if backing == "open" and all(s.on_side_branch for s in sources):
        return Decision(
            "quarantined",
            f"{_pulls(sources)} merged into a side branch, so it is held until that reaches the default one. "
            "The setting `release_branches` names others that count, and `okl approve` adopts it now.",
        )
    if backing == "open":
        waiting = _pulls(s for s in sources if s.pull == "open")
        return Decision("quarantined", f"It is held until {waiting or 'its branch'} merges.")
    if backing == "untrusted":
        authors = ", ".join(sorted({s.author for s in sources if not s.trusted})[:3])
        return Decision(
            "quarantined", f"It comes from {authors}, and waits for a trusted person to endorse it."
        )
    if closed := _pulls(s for s in sources if s.pull == "closed" and not s.withdrawn):
        return Decision(
            "discarded", f"{closed} closed without merging. `okl approve` adopts it all the same."
        )
    if any(s.withdrawn for s in sources):
        return Decision("discarded", "Its source was deleted or withdrawn.")
    return Decision("discarded", "No thread teaches it any more.")


def _by_the_counts(
    merged: list[SourceFact],
    stances: dict[str, bool],
    action: MaintainerAction | None,
    thresholds: Thresholds,
    idle: float,
) -> Decision:
    lasting = [s for s in merged if not s.reverted]
    if not lasting and not action:
        return Decision("disabled", f"Its only source, {_pulls(merged)}, was reverted.")
    count, raised = len({s.pr for s in lasting}), f"It was raised and merged on {_pulls(lasting or merged)}"
    if count >= thresholds.promote_pulls:
        return Decision("active", f"{raised}.")
    if count >= thresholds.promote_supported_pulls:
        if any(s.applied for s in lasting):
            return Decision("active", f"{raised}, and the fix was applied.")
        if any(stances.values()):
            return Decision("active", f"{raised}, and a trusted person gave it a thumbs-up.")
    if idle >= thresholds.candidate_idle_days * DAY and not action:
        return Decision(
            "disabled", f"It went {thresholds.candidate_idle_days} days without a repeat or a good word."
        )
    return Decision("candidate", f"{raised}. Repeats, or a maintainer's approval, make it active.")


def _pulls(sources: Iterable[SourceFact]) -> str:
    numbers = sorted({s.pr for s in sources if s.pr is not None})
    more = f" and {len(numbers) - 5} more" if len(numbers) > 5 else ""
    return ", ".join(f"#{number}" for number in numbers[:5]) + more
