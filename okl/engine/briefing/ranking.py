"""Order the lessons that apply to a question, best first."""

import math
from collections.abc import Iterable

import numpy as np

from okl.engine.briefing.index import Index, Mask
from okl.engine.briefing.question import ParsedQuery
from okl.engine.briefing.relevance import Likeness, like_files, like_passages, like_text
from okl.engine.briefing.signals import same_point
from okl.engine.briefing.values import Entry

SAME_FAILURE = "same failure"
SEVERITY = {"low": 0, "medium": 1, "high": 2}

_CLEARLY = 0.5  # the margin that a lesson needs until it is active
_CLOSELY = 2.0  # and for advice at the gate, or an error, whose output is full of stray words
_FAR_BEHIND = 6.0
_ACTIVE, _MOST_BOOST = 0.15, 0.5
_CERTAIN = 100.0


def rank(index: Index, question: ParsedQuery, limit: int) -> list[Likeness]:
    query = question.query
    visible = index.visible(query.pr, query.branch)
    allowed = visible & _in_scope(index, question)
    if query.overview:
        return _weightiest(index, allowed, limit)
    known = _same_failures(index, visible, question.fingerprint)
    allowed[[each.row for each in known]] = False
    if not allowed.any():
        return known[:limit]
    groups: list[Iterable[Likeness]] = []
    if task := question.texts.get("task"):
        groups.append(like_text(index, allowed, task, "matches the task"))
    if (error := question.texts.get("error")) and not known:
        # Failures are told apart by fingerprint. Their words are much alike.
        alike = like_text(index, allowed, error, "matches the error")
        close = (each for each in alike if each.relevance_margin >= _CLOSELY)
        groups.append(each for each in close if not index.entries[each.row].fingerprints)
    groups += [like_passages(index, allowed, question.passages), like_files(index, allowed, question.files)]
    least = _CLOSELY if query.advice else 0
    found = _combined([each for each in group if _applies(index, each, least)] for group in groups)
    for each in found:
        _favour(each, index.entries[each.row])
    return (known + _varied(index, found, limit))[:limit]


def _in_scope(index: Index, question: ParsedQuery) -> Mask:
    """Where no file is named, any lesson may turn out to apply."""
    scopes = index.scope.values
    if not question.paths:
        return np.full(len(scopes), not question.query.scoped)
    covered: Mask = np.any([index.scopes.covering(path) for path in question.paths], axis=0)[scopes]
    if question.query.scoped:
        covered &= scopes > 0
        rows = np.flatnonzero(covered)
        covered[rows] = [bool(index.entries[row].paths) for row in rows]
    return covered


def _applies(index: Index, likeness: Likeness, least: float) -> bool:
    return likeness.relevance_margin >= least + (
        0 if index.entries[likeness.row].state == "active" else _CLEARLY
    )


def _combined(groups: Iterable[list[Likeness]]) -> list[Likeness]:
    """A lesson that fits both the task and the change gets both scores."""
    found: dict[int, Likeness] = {}
    for group in groups:
        for row, best in {each.row: each for each in sorted(group, key=lambda each: each.score)}.items():
            if (earlier := found.setdefault(row, best)) is not best:
                earlier.reason += f", and {best.reason}"
                for name, value in best.parts.items():
                    _add(earlier, name, value)
    return list(found.values())


def _add(likeness: Likeness, name: str, value: float) -> None:
    likeness.score += value
    likeness.parts[name] = likeness.parts.get(name, 0) + value


def _favour(likeness: Likeness, entry: Entry) -> None:
    """These only reorder: they are added after a lesson is found to apply."""
    _add(likeness, "active", _ACTIVE * (entry.state == "active"))
    _add(likeness, "outcomes", _MOST_BOOST * math.tanh(entry.merit / 3))


def _varied(index: Index, found: list[Likeness], limit: int) -> list[Likeness]:
    """Pick the best, then mark down those that probably make the same point, and so on."""
    best = max((each.score for each in found), default=0)
    found = [each for each in found if each.score > best - _FAR_BEHIND]
    found.sort(key=lambda each: index.entries[each.row].number)
    rows = np.array([each.row for each in found], np.intp)
    scores = np.array([each.score for each in found]).round(4)
    novelty = np.log(1.01 - same_point(index.matrix, rows, rows)).clip(max=0)
    left, picked = scores.copy(), []
    for _ in range(min(limit, len(found))):
        at = int(left.argmax())
        _add(found[at], "repeats another", float(left[at] - scores[at]))
        picked.append(found[at])
        left += novelty[at]
        left[at] = -np.inf
    return picked


def _same_failures(index: Index, visible: Mask, fingerprint: str) -> list[Likeness]:
    if not fingerprint:
        return []
    from okl.engine.ci.fingerprint import resembles  # its many patterns take a while to compile

    rows = {row for part in fingerprint.split("-") for row in index.tagged("cause", part) if visible[row]}
    return [
        Likeness(row, _CERTAIN, SAME_FAILURE, {SAME_FAILURE: _CERTAIN})
        for row in sorted(rows, key=lambda row: _weight(index.entries[row]), reverse=True)
        if any(resembles(known, fingerprint) for known in index.entries[row].fingerprints)
    ]


def _weightiest(index: Index, allowed: Mask, limit: int) -> list[Likeness]:
    entries = index.entries
    rows = np.flatnonzero(allowed & (index.scope.values == 0)).tolist()
    active = [row for row in rows if entries[row].state == "active" and entries[row].kind != "ci"]
    active.sort(key=lambda row: _weight(entries[row]), reverse=True)
    return [Likeness(row, 0, "holds throughout the repository", {}) for row in active[:limit]]


def _weight(entry: Entry) -> tuple[bool, int, float, int]:
    return entry.state == "active", SEVERITY[entry.severity], entry.seen + entry.merit, -entry.number
