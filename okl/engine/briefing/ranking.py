"""Order the lessons that apply to a question, best first."""

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain

import numpy as np
from msgspec import Struct

from okl.engine.briefing.index import Index
from okl.engine.briefing.model import Mask
from okl.engine.briefing.names import contradicts
from okl.engine.briefing.query_features import Probe
from okl.engine.briefing.question import ParsedQuery
from okl.engine.briefing.relevance import Likeness, like_files, like_passages, like_text
from okl.engine.briefing.rules import merit_of
from okl.engine.briefing.signals import same_point
from okl.engine.briefing.values import SEVERITY, Entry

SAME_FAILURE = "same failure"

_CLEARLY = 0.5  # the margin that a lesson needs until it is active
_PLAINLY = 1.0  # and for a card on a change
_CLOSELY = 2.0  # and for advice at the gate, or for an error
_STANDS_OUT = 0.3
_FEW_FOR_A_FOLDER = 3
_LEVEL, _FAR_BEHIND = 1.0, 6.0
_ACTIVE, _COVERED = 0.15, -1.0
_CERTAIN = 100.0


class Ranking(Struct):
    applying: list[Likeness]
    # The rows that may be briefed for these files.
    allowed: Mask
    is_about_the_task: bool = False
    # By row: how like the change a lesson is, whether or not it applies.
    likeness: dict[int, float] = {}
    # The rows that are most like the change or the files.
    nearest: list[int] = []


def rank(index: Index, question: ParsedQuery, limit: int, approved_only: bool = False) -> Ranking:
    query = question.query
    visible = index.visible(query.pr, query.branch)
    if approved_only:
        visible &= index.approved.values
    # Where no file is named, any lesson may turn out to apply.
    allowed = visible & _in_scope(index, question) if question.paths or query.scoped else visible
    if query.overview:
        return Ranking([], allowed)
    known = _same_failures(index, visible, question.fingerprint)
    for each in known:
        allowed[each.row] = False
    if not np.count_nonzero(allowed):
        return Ranking(known[:limit], allowed)
    least, groups = _CLOSELY if query.advice else 0, []
    ranking = Ranking([], allowed)
    if task := question.texts.get("task"):
        groups.append(found := _applying(index, like_text(index, allowed, task, "matches the task"), least))
        ranking.is_about_the_task = bool(found)
        for each in found:  # someone asked about just this, so the best answers are worth their room
            each.is_clear = each.score >= found[0].score - _LEVEL
    if not known and (error := question.texts.get("error")):
        groups.append(_applying(index, _like_error(index, allowed, error), least))
    if question.paths:
        groups += _for_the_change(index, question, ranking, least)
    ranking.applying = (known + _varied(index, _favoured(index, _combined(groups)), limit))[:limit]
    return ranking


def _for_the_change(
    index: Index, question: ParsedQuery, ranking: Ranking, least: float
) -> list[list[Likeness]]:
    change = like_passages(index, ranking.allowed, question.passages)
    files = like_files(index, ranking.allowed, question.files)
    ranking.likeness, ranking.nearest = change.scores, [*change.scores, *files.scores]
    for_change, for_files = _applying(index, change.applying, least), _applying(index, files.applying, least)
    for each in for_change:  # a repository's code is somewhat like all its lessons, so one must stand out
        each.is_clear = each.share >= _STANDS_OUT and each.relevance_margin >= _PLAINLY
    if len(declared := [each for each in for_files if index.entries[each.row].paths]) <= _FEW_FOR_A_FOLDER:
        for each in declared:
            each.is_clear = True
    for_change = [each for each in for_change if each.is_clear or not question.query.advice]
    return [_best_of_each(for_change), _best_of_each(for_files)]


def _best_of_each(found: list[Likeness]) -> list[Likeness]:
    """A lesson may be found in several batches of passages."""
    return list({each.row: each for each in sorted(found, key=lambda each: each.score)}.values())


def _like_error(index: Index, allowed: Mask, error: Probe) -> Iterator[Likeness]:
    for each in like_text(index, allowed, error, "matches the error"):
        entry = index.entries[each.row]
        # Failures are told apart by fingerprint. Their words are much alike.
        is_close = each.relevance_margin >= _CLOSELY and not entry.fingerprints
        if is_close and not contradicts(f"{entry.title}\n{entry.body}", error.text):
            each.is_clear = True
            yield each


def _in_scope(index: Index, question: ParsedQuery) -> Mask:
    least = np.zeros(len(index.scopes), np.bool_)
    scopes = reduce(np.logical_or, map(index.scopes.covering, question.paths), least)
    if question.query.scoped:
        scopes = scopes & index.scopes.with_paths()
    covered: Mask = scopes[index.scope.values]
    return covered


def _applying(index: Index, found: Iterable[Likeness], least: float) -> list[Likeness]:
    entries = index.entries
    return [
        each
        for each in found
        if each.relevance_margin >= least + _CLEARLY * (entries[each.row].state != "active")
    ]


def _combined(groups: list[list[Likeness]]) -> Iterable[Likeness]:
    """A lesson that fits both the task and the change gets both scores."""
    found: dict[int, Likeness] = {}
    for each in chain(*groups):
        if (earlier := found.setdefault(each.row, each)) is not each:
            earlier.matches += each.matches
            earlier.is_clear |= each.is_clear
            for name, value in each.parts.items():
                _add(earlier, name, value)
    return found.values()


def _add(likeness: Likeness, name: str, value: float) -> None:
    likeness.score += value
    likeness.parts[name] = likeness.parts.get(name, 0) + value


def _favoured(index: Index, found: Iterable[Likeness]) -> list[Likeness]:
    """Those that are not far behind the best, oldest first. Favour comes after a lesson is found to apply."""
    by_number, best = {}, -math.inf
    for each in found:
        entry = index.entries[each.row]
        if entry.state == "active":
            _add(each, "active", _ACTIVE)
        if entry.merit:
            _add(each, "outcomes", merit_of(entry))
        if entry.covered:
            _add(each, "the repository says it", _COVERED)
        by_number[entry.number], best = each, max(best, each.score)
    return [each for _, each in sorted(by_number.items()) if each.score > best - _FAR_BEHIND]


def _varied(index: Index, found: list[Likeness], limit: int) -> list[Likeness]:
    """Pick the best, then mark down those that probably make the same point, and so on."""
    if len(found) < 2:
        return found
    rows = np.array([each.row for each in found], np.intp)
    novelty = np.log(1.01 - same_point(index.matrix, rows)).tolist()
    left, picked = {at: round(each.score, 4) for at, each in enumerate(found)}, []
    for _ in range(min(limit, len(found))):
        at = max(left, key=left.__getitem__)
        _add(found[at], "repeats another", left.pop(at) - found[at].score)
        picked.append(found[at])
        left = {other: score + min(novelty[at][other], 0) for other, score in left.items()}
    return picked


def _same_failures(index: Index, visible: Mask, fingerprint: str) -> list[Likeness]:
    if not fingerprint:
        return []
    from okl.engine.ci.fingerprint import resembles  # its many patterns take a while to compile

    rows = {row for part in fingerprint.split("-") for row in index.tagged("cause", part) if visible[row]}
    return [
        Likeness(row, _CERTAIN, [(SAME_FAILURE, "")], {SAME_FAILURE: _CERTAIN}, is_clear=True)
        for row in sorted(rows, key=lambda row: _weight(index.entries[row]), reverse=True)
        if any(resembles(known, fingerprint) for known in index.entries[row].fingerprints)
    ]


def _weight(entry: Entry) -> tuple[bool, int, float, int]:
    return entry.state == "active", SEVERITY[entry.severity], entry.seen + entry.merit, -entry.number
