"""Decide which lessons apply to a task, a change or a file at all, and score those."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import compress

import numpy as np
from msgspec import Struct

from okl.engine.briefing.index import Index
from okl.engine.briefing.model import Floats, Mask
from okl.engine.briefing.query_features import Probe
from okl.engine.briefing.signals import Measures, measure

_PROBES_AT_ONCE = 128
_BEST_KEPT = 30
_FEW_LESSONS, _MANY_LESSONS = 20, 200
_MOST_CONTENT = 250
# With no word in common, a lesson must be this near in meaning.
NEAR = 0.5
_CHANGE_BAR, _BENEFIT_OF_THE_DOUBT, _USUAL_FOR_ITS_TYPE = 2.8, 1.5, 3.0
# These order lessons well, but say little about whether any of them applies.
_COUNTS_FOR_MARGIN = {
    "file type": 0.3,
    "no example": 0.1,
    "test or source": 0,
    "crowding": 0,
}
# A person or a reviewer said where the lesson applies, and this file is there.
_IN_ITS_PATHS, _IN_ITS_LANGUAGE = 1.0, 0.5
_FILE_MIX = {"file type": 2.0, "test or source": 0.5, "path": 4.0}
_FILE_BAR, _RAISED_ON_THIS_FILE = 5.0, 1.0


class Likeness(Struct):
    """The lesson applies if `relevance_margin` is positive. `score` orders those that do, and `parts` add up to it."""

    row: int
    score: float
    # What it is like, and the text of that.
    matches: list[tuple[str, str]]
    parts: dict[str, float]
    relevance_margin: float = 0
    # Its share of the odds among all lessons, for the text or passage that it is most like.
    share: float = 0
    # It applies clearly enough to earn a whole card.
    is_clear: bool = False


class Compared(Struct):
    """The leading lessons that apply, and the score of every row that was looked at."""

    applying: list[Likeness] = []
    scores: dict[int, float] = {}


def like_text(index: Index, allowed: Mask, probe: Probe, reason: str) -> list[Likeness]:
    if not len(probe.signals["words"][1].rows):
        return []
    mix = index.model.mix
    # Among thousands of lessons, no nearness of meaning reaches the margin without a word in common.
    measures = measure(index.matrix, [probe], allowed, mix["task"], words_first=True)
    grounds = grounds_of(probe, measures, int(np.count_nonzero(allowed)))
    relevance_margin = np.asarray(sum(mix["task margin"][name] * value for name, value in grounds.items()))
    relevance_margin[(grounds["shared words"] == 0) & (measures.signals["meaning"] < NEAR)] = -1
    if (widest := relevance_margin.max()) < 0:
        return []
    names = [*measures.signals]
    parts = np.array([*measures.signals.values()]) * np.array(
        [[[mix["task"][name]]] for name in names], np.float32
    )
    totals = parts.sum(axis=0)
    found = _best(measures, names, parts, totals, relevance_margin, [(reason, probe.text)])
    bar = float(widest - totals.max())  # this puts the scores on the scale that changes and files have
    for each in found:
        each.score, each.parts["bar"] = each.score + bar, bar
    return found


def grounds_of(probe: Probe, measures: Measures, lessons: int) -> dict[str, Floats | float]:
    """What tells a lesson that applies from one that leads by chance, as one does among many."""
    bag, signals = probe.signals["words"][1], measures.signals
    rarities = bag.rarity.tolist()
    content = sum(rarities) + 1
    shared = signals["words"] + signals["phrases"] + signals["words in its code"] / 20
    counted = min(content, _MOST_CONTENT)
    return {
        "content": math.log(counted),
        "unknown words": (content - 1 - sum(compress(rarities, bag.rows.tolist()))) / content,
        "lessons": math.log(lessons + _FEW_LESSONS),
        "base": 1.0,
        "shared words": np.sqrt(shared * math.sqrt(counted)),
        "further words": np.sqrt(np.maximum(signals["further words"], 0) * math.sqrt(counted)),
        "task covered": signals["task covered"],
        "meaning": signals["meaning"],
    }


def like_passages(index: Index, allowed: Mask, passages: Sequence[Probe]) -> Compared:
    compared = Compared()
    mix, lessons = index.model.mix["change"], int(np.count_nonzero(allowed))
    bar = _CHANGE_BAR + math.log(max(lessons / _MANY_LESSONS, 1))
    for probes in _batches(passages):
        measures = measure(index.matrix, probes, allowed, mix)
        weighed = measures.weighed(mix)
        weighed["scope"] = _scope(index, measures, probes)
        weighed["bar"] = np.full_like(weighed["scope"], -bar)
        relevance_margin = np.sum(
            [part * _COUNTS_FOR_MARGIN.get(name, 1) for name, part in weighed.items()], axis=0
        )
        weighed["bar"] -= _USUAL_FOR_ITS_TYPE
        # No one can be sure what a reviewer will raise, so those that lead a large field get some credit.
        leaders = np.argsort(-_total(weighed).max(axis=0))[: lessons // 10]
        relevance_margin[:, leaders] += _BENEFIT_OF_THE_DOUBT
        matches = [(f"resembles the change to {probe.path}", probe.text) for probe in probes]
        _gather(compared, measures, weighed, relevance_margin, matches)
    return compared


def like_files(index: Index, allowed: Mask, files: Sequence[Probe]) -> Compared:
    """With only a file's name to go on, a lesson must come from near it, or be declared to apply to it."""
    compared = Compared()
    for probes in _batches(files):
        measures = measure(index.matrix, probes, allowed, _FILE_MIX)
        entries = [index.entries[row] for row in measures.rows.tolist()]
        weighed = measures.weighed(_FILE_MIX)
        weighed["scope"] = scope = _scope(index, measures, probes)
        here = [[probe.path in entry.cited_paths for entry in entries] for probe in probes]
        weighed["raised on this file"] = np.array(here, np.float32) * np.float32(_RAISED_ON_THIS_FILE)
        declared = [bool(entry.paths) or entry.state == "active" for entry in entries]
        weighed["bar"] = np.where((scope > 0) & declared, 0, -_FILE_BAR).astype(np.float32)
        relevance_margin = _total(weighed)
        matches = [(f"concerns {probe.path}", "") for probe in probes]
        _gather(compared, measures, weighed, relevance_margin, matches)
    return compared


def _total(parts: dict[str, Floats]) -> Floats:
    return reduce(np.add, parts.values())


def _batches(probes: Sequence[Probe]) -> Iterator[Sequence[Probe]]:
    return (probes[start : start + _PROBES_AT_ONCE] for start in range(0, len(probes), _PROBES_AT_ONCE))


def _scope(index: Index, measures: Measures, probes: Sequence[Probe]) -> Floats:
    scopes = index.scope.values[measures.rows]
    covered = np.array([index.scopes.covering(probe.path)[scopes] for probe in probes])
    entries = (index.entries[row] for row in measures.rows.tolist())
    bonus = [_IN_ITS_PATHS if entry.paths else _IN_ITS_LANGUAGE if entry.language else 0 for entry in entries]
    return np.where(covered, bonus, -np.inf).astype(np.float32)


def _gather(
    compared: Compared,
    measures: Measures,
    weighed: dict[str, Floats],
    relevance_margin: Floats,
    matches: Sequence[tuple[str, str]],
) -> None:
    totals = (parts := np.array([*weighed.values()])).sum(axis=0)
    odds = np.exp(totals - totals.max(axis=1, keepdims=True, initial=-1e9))  # a probe may have no lesson
    shares = odds / (odds.sum(axis=1, keepdims=True) + 1e-9)
    compared.applying += _best(measures, [*weighed], parts, totals, relevance_margin, matches, shares)
    for row, score in zip(measures.rows.tolist(), totals.max(axis=0).tolist(), strict=True):
        if score > compared.scores.get(row, -math.inf):
            compared.scores[row] = score


def _best(
    measures: Measures,
    names: list[str],
    parts: Floats,
    totals: Floats,
    relevance_margin: Floats,
    matches: Sequence[tuple[str, str]],
    shares: Floats | None = None,
) -> list[Likeness]:
    """The leading lessons that apply, each with the probe that it is most like."""
    probes, columns = (relevance_margin >= 0).nonzero()
    best: dict[int, Likeness] = {}
    scored = zip((-totals[probes, columns]).tolist(), columns.tolist(), probes.tolist(), strict=True)
    for minus_score, column, probe in sorted(scored):
        if column not in best and len(best) < _BEST_KEPT:
            best[column] = Likeness(
                row=measures.rows.item(column),
                score=-minus_score,
                matches=[matches[probe]],
                parts=dict(zip(names, parts[:, probe, column].tolist(), strict=True)),
                relevance_margin=relevance_margin.item(probe, column),
                share=0 if shares is None else shares.item(probe, column),
            )
    return [*best.values()]
