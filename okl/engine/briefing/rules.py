"""Choose and order the rules that a briefing lists as lines."""

import json
import math
import posixpath
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from okl.base.scope import covers
from okl.base.times import DAY
from okl.engine.briefing.values import SEVERITY, Entry

RULE_MIX_FILE = Path(__file__).with_name("rule_mix.json")
RECENT_LESSONS = 40
_ENOUGH_TO_TELL = 3
_MONTH, _YEAR = 30 * DAY, 365 * DAY
# A person's word counts like the repeats that would have made the lesson active.
_REPEATS_OF_AN_APPROVAL = 3
_PER_SEVERITY, _MOST_MERIT = 0.25, 0.5

# What sorts the likeliest to be raised first, and the parts of the score.
Standing = tuple[tuple[bool, bool, float, int], dict[str, float]]


class Places:
    """The files that a briefing is for."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.files = set(paths)
        self._folders = {folder for path in self.files for folder in _folders_of(path)}
        self._endings = {posixpath.splitext(path)[1] for path in self.files}
        self._nearness: dict[str, float] = {}

    def nearness(self, path: str) -> float:
        """1 for a file of the same type in the same folder, and 0 for one that shares neither."""
        if path not in self._nearness:
            shared = [folder in self._folders for folder in _folders_of(path)]
            same_type = posixpath.splitext(path)[1] in self._endings
            self._nearness[path] = (sum(shared) / len(shared) + same_type) / 2
        return self._nearness[path]


def usual_paths(entries: Iterable[Entry]) -> list[str]:
    """Where reviews have lately been."""
    learned = sorted((entry for entry in entries if entry.raised_on), key=lambda entry: -entry.raised_at)
    return [entry.raised_on[0] for entry in learned[:RECENT_LESSONS]]


def is_general(patterns: tuple[str, ...], language: str | None, usual: Sequence[str]) -> bool:
    """In a repository that is mostly in one language or folder, the rules for that are general too."""
    if not patterns and language is None:
        return True
    covered = sum(covers(patterns, language, path) for path in usual)
    return covered >= _ENOUGH_TO_TELL and 2 * covered > len(usual)


def standing_of(entry: Entry, places: Places, latest: float, likeness: float) -> Standing:
    """`latest` is the time of the repository's last lesson, and `likeness` is to a change."""
    mix = _mix()
    parts = {name: mix[name] * value for name, value in signals_of(entry, places, latest, likeness).items()}
    parts["severity"] = _PER_SEVERITY * (SEVERITY[entry.severity] - 1)
    parts["outcomes"] = merit_of(entry)
    # What this pull request's own review said comes first, and what the repository already says comes last.
    return (entry.released, entry.covered, -sum(parts.values()), entry.number), parts


def signals_of(entry: Entry, places: Places, latest: float, likeness: float) -> dict[str, float]:
    """`training.briefing.rule_mix` fits their weights. A recorded lesson counts as new, and as near."""
    near = [places.nearness(path) for path in entry.raised_on] if places.files else []
    return {
        "repeats": math.log(_repeats(entry)),
        "age": math.log1p(max(latest - entry.raised_at, 0) / _MONTH) if entry.raised_at else 0,
        "raised nearby": sum(near) / len(near) if near else float(bool(places.files)),
        "raised on this file": float(not places.files.isdisjoint(entry.raised_on)),
        "likeness": likeness,
    }


def rough_weight(entry: Entry) -> float:
    """For a large store's shortlist. It depends on no request and no other lesson, so an index can keep it."""
    newness = entry.raised_at / _YEAR if entry.raised_at and entry.released else 1000
    return (
        newness + math.log(_repeats(entry)) + _PER_SEVERITY * SEVERITY[entry.severity] - 2000 * entry.covered
    )


def merit_of(entry: Entry) -> float:
    return _MOST_MERIT * math.tanh(entry.merit / 3)


def _repeats(entry: Entry) -> int:
    return max(entry.seen, _REPEATS_OF_AN_APPROVAL if entry.approved else 1)


def _folders_of(path: str) -> list[str]:
    """`a/b/c.py` is in `a` and `a/b`, and a file at the top is in ``."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)] or [""]


@cache
def _mix() -> dict[str, float]:
    mix: dict[str, float] = json.loads(RULE_MIX_FILE.read_bytes())
    return mix
