"""Run patterns over the changes that a team accepted, as the gate would have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.scope import covers
from okl.engine.detectors.values import HITS_KEPT, NEWEST_KEPT, Hit, MatchCount
from okl.engine.gate.engine import Engine
from okl.engine.gate.values import Detector, Finding

# A change to more files than this moves or reformats old code.
MOST_FILES = 100
_LINES_AROUND, _LONGEST_LINE = 3, 160


class Trial(Struct, frozen=True):
    """`since` is when its rule first came up, and `pulls` are those on which reviewers raised it."""

    detector: Detector
    since: float
    pulls: tuple[int, ...] = ()


class AcceptedChange(NamedTuple):
    """A commit or a merged pull request. One that is not `complete` is a review's hunk."""

    at: float
    files: Sequence[FileDiff]
    contents: Mapping[str, str]
    pr: int | None = None
    commit: str = ""
    complete: bool = True


class Counts(Struct, frozen=True):
    since: MatchCount
    earlier: MatchCount


def engine_for(trials: Sequence[Trial]) -> Engine:
    return Engine(replace(trial.detector, id=index, level="warn") for index, trial in enumerate(trials))


def findings_in(engine: Engine, change: AcceptedChange) -> Iterator[tuple[Finding, Hit]]:
    # What a move brings into a scope is old code.
    files = [f._replace(status="modified", old_path=None) if f.old_path else f for f in change.files]
    by_path = {file.path: file for file in files}
    for found in engine.check(files, change.contents).findings:
        around = _around(by_path[found.path], found.line)
        yield found, Hit(found.path, found.line, found.code, change.pr, change.commit[:12], around)


def replay(trials: Sequence[Trial], changes: Iterable[AcceptedChange]) -> list[Counts]:
    engine = engine_for(trials)
    tallies = defaultdict[tuple[int, bool], _Tally](_Tally)
    for change in changes:
        hits = {found.detector_id: hit for found, hit in findings_in(engine, change)}
        added = [(file, len(file.added())) for file in change.files if file.status != "deleted"]
        for index, trial in enumerate(trials):
            lines = None if change.pr in trial.pulls else _lines_judged(trial.detector, change, added)
            if lines is not None:
                tallies[index, change.at >= trial.since].add(change, lines, hits.get(index))
    return [
        Counts(tallies[at, True].count(), replace(tallies[at, False].count(), hits=()))
        for at in range(len(trials))
    ]


def _lines_judged(
    detector: Detector, change: AcceptedChange, added: list[tuple[FileDiff, int]]
) -> int | None:
    """None if the change could not have broken the rule."""
    if detector.kind == "frozen":
        return sum(count for _, count in added)
    here = [(file, count) for file, count in added if covers(detector.paths, detector.language, file.path)]
    if detector.kind == "required":
        here = [(file, count) for file, count in here if file.status == "added"]
    if not here or (detector.kind == "companion" and not change.complete):
        return None
    return sum(count for _, count in here)


def _around(file: FileDiff, line: int) -> str:
    for hunk in file.hunks:
        if 0 <= (row := line - hunk.new_start) < len(lines := hunk.new_lines()):
            near = lines[max(row - _LINES_AROUND, 0) : row + _LINES_AROUND + 1]
            return "\n".join(
                text for text in near if len(text) <= _LONGEST_LINE
            )  # a cut secret would not be seen
    return ""


class _Tally:
    def __init__(self) -> None:
        self._lines, self._places = 0, set[int | str]()
        self._hits: dict[int | str, Hit] = {}

    def add(self, change: AcceptedChange, lines: int, hit: Hit | None) -> None:
        self._lines += lines
        self._places.add(place := change.pr or change.commit)
        if hit:
            self._hits.setdefault(place, hit)

    def count(self) -> MatchCount:
        hits = [*self._hits.values()]  # as the changes came: the newest first
        kept = (*hits[:NEWEST_KEPT], *evenly(hits[NEWEST_KEPT:], HITS_KEPT - NEWEST_KEPT))
        return MatchCount(self._lines, len(self._places), len(hits), kept)


def evenly(hits: Sequence[Hit], most: int) -> tuple[Hit, ...]:
    """A sample from all of the history, not only its start."""
    return tuple(hits if len(hits) <= most else (hits[at * len(hits) // most] for at in range(most)))


class CheckoutTrial(Struct, frozen=True):
    """`basis` stands for all of the trial. A checkout last ran just this trial at `commit`, made at `until`."""

    trial: Trial
    basis: str
    commit: str = ""
    until: float = 0


class CheckoutTrials(Struct, frozen=True):
    """What a checkout needs to backtest a repository's detectors. `merges` maps commits to pull requests."""

    trials: list[CheckoutTrial]
    merges: dict[str, int]
    by_bots: list[int]


class CheckoutCounts(Struct, frozen=True):
    """By each trial's `basis`, on the history up to `commit`, which was made at `until`."""

    commit: str
    until: float
    counts: dict[str, Counts]
