"""Hold a pattern to the code that a lesson's reviewers objected to, and to what replaced it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.base.scope import covers
from okl.engine.detectors.values import Objection
from okl.engine.gate.engine import scan
from okl.engine.gate.values import Detector
from okl.engine.gate.whole_files import WHOLE_FILE_KINDS


def catches(detector: Detector, objection: Objection) -> bool:
    if detector.kind == "frozen":
        return covers(detector.paths, None, objection.path)
    if detector.kind == "required":
        return _matches(detector, objection.path, objection.opening)
    # The lines above a comment count, unless the fix left their match where it was.
    return _matches(detector, objection.path, objection.before) or (
        objection.after is None and _matches(detector, objection.path, objection.shown)
    )


def flags_fix(detector: Detector, objection: Objection) -> bool:
    return detector.kind not in WHOLE_FILE_KINDS and _matches(detector, objection.path, objection.after or "")


def separates(detector: Detector, objections: Sequence[Objection]) -> bool:
    """It matches more objections than fixes. A fix of one point may well keep another mistake."""
    return sum(catches(detector, each) - flags_fix(detector, each) for each in objections) > 0


def objected_pulls(detector: Detector, objections: Sequence[Objection]) -> tuple[int, ...]:
    return tuple(sorted({each.pr for each in objections if each.pr and catches(detector, each)}))


def spread(objections: Sequence[Objection], most: int) -> list[Objection]:
    """The first of each pull request before the second of any."""
    turns = defaultdict[int | None, Iterator[int]](count)
    return sorted(objections, key=lambda objection: next(turns[objection.pr]))[:most]


def _matches(detector: Detector, path: str, code: str) -> bool:
    """Wherever the example lies: its folder may have moved since."""
    try:
        return bool(code) and bool(scan(replace(detector, paths=()), path, code))
    except Invalid:
        return False
