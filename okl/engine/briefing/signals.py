"""Measure how alike probes and lessons are, one number per signal.

A rough pass over every lesson picks a shortlist; each probe is then compared with the shortlist alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from okl.engine.briefing.features import Field
from okl.engine.briefing.matrix import Matrix
from okl.engine.briefing.model import Floats, Hashes, Rows
from okl.engine.briefing.postings import Matches
from okl.engine.briefing.query_features import Probe

SHORTLIST = 128
# Many probes are first compared as one, to find this many rows that are worth comparing with each.
_POOL = 2048
# The rough pass walks the shortest lists of rows, up to so many steps. The others are of common words, which
# tell little, and it only samples them.
_STEPS_FOR_EACH_ROW, _SAMPLE = 2, 256
# How rare a word is in a small store is mostly told by how rare it is elsewhere.
_LESSONS_OF_PRIOR = 10
_TELLING_RARITY = 5


@dataclass(frozen=True, slots=True)
class Measures:
    """`signals[name][probe, i]` is about the lesson in row `rows[i]`."""

    rows: Rows
    signals: dict[str, Floats]

    def weighed(self, mix: Mapping[str, float]) -> dict[str, Floats]:
        return {name: mix[name] * values for name, values in self.signals.items()}


@dataclass(frozen=True, slots=True)
class _Asked:
    """The terms of one signal in all probes. `counts` has a row per probe and a column per term."""

    field: Field
    terms: Hashes
    counts: Floats
    rarity: Floats


def measure(
    matrix: Matrix, probes: Sequence[Probe], allowed: NDArray[np.bool_], mix: Mapping[str, float]
) -> Measures:
    """Compare probes of one kind with the allowed rows. Other rows' words have no effect on the result."""
    asked = {name: _gather(probes, name) for name in probes[0].signals if name in mix}
    ends = list(accumulate(len(each.terms) for each in asked.values()))
    spans = dict(zip(asked, map(slice, [0, *ends], ends), strict=False))
    lists = matrix.postings.find(np.concatenate([each.terms for each in asked.values()]))
    strides = _strides(lists.lengths, len(matrix))
    for name in (name for name, each in asked.items() if each.field is Field.FILE):
        strides[spans[name]] = 1  # a file's type tells much, however common it is
    found, rows = lists.walk(strides), allowed.nonzero()[0]
    holders = lists.lengths - np.bincount(found.asked[~allowed[found.rows]], minlength=ends[-1]) * strides
    rarity = _rarity(np.concatenate([each.rarity for each in asked.values()]), holders, len(rows))
    weights = {name: _weigh(each, rarity[spans[name]]) for name, each in asked.items()}

    vectors = np.array([probe.vector for probe in probes])
    if len(rows) > SHORTLIST:
        best_case = np.concatenate([mix[name] * each.max(axis=0) for name, each in weights.items()])
        by_words = np.bincount(
            found.rows, (best_case * (strides == 1))[found.asked] * found.weights, len(matrix)
        )
        rows = _shortlist(matrix, rows, by_words, vectors, mix)

    held = _held(found, rows, ends[-1], len(matrix))
    if (sampled := (strides > 1).nonzero()[0]).size:
        held[sampled] = lists.weights_in(sampled, rows)
    signals = {name: each @ held[spans[name]] for name, each in weights.items()}
    signals |= _dense(matrix, vectors, rows, mix)
    if "task covered" in mix:
        asking, having = weights["words"], held[spans["words"]]
        signals["task covered"] = (asking * asking) @ (having > 0)
        signals["further words"] = signals["words"] - (asking.T * having).max(axis=0, initial=0)
    if "repeats its code" in mix:
        signals["repeats its code"] = _repeated(asked["repeats its code"], held[spans["repeats its code"]])
    if "crowding" in mix:
        crowding = np.log(same_point(matrix, rows, rows).sum(axis=0) + 0.1)
        signals["crowding"] = np.tile(crowding - crowding.mean(), (len(probes), 1))
    return Measures(rows, signals)


def _strides(lengths: Rows, size: int) -> Rows:
    strides = lengths // _SAMPLE + 1
    if size >= _SAMPLE:
        order = lengths.argsort(kind="stable")
        strides[order[lengths[order].cumsum() <= _STEPS_FOR_EACH_ROW * max(size, _POOL)]] = 1
    return strides


def _shortlist(
    matrix: Matrix, rows: Rows, by_words: Floats, vectors: Floats, mix: Mapping[str, float]
) -> Rows:
    def leading(most: int, vectors: Floats, among: Rows | slice) -> Rows:
        dense = _dense(matrix, vectors, among, mix)
        scores = by_words[among] + sum(mix[name] * each.max(axis=0) for name, each in dense.items())
        best = (-(scores if among is rows else scores[rows])).argpartition(most)[:most]
        best.sort()
        return rows[best]

    if len(vectors) == 1:
        return leading(SHORTLIST, vectors, slice(None))
    if len(rows) > _POOL:
        rows = leading(_POOL, vectors.mean(axis=0, keepdims=True), slice(None))
    return leading(SHORTLIST, vectors, rows)


def _dense(
    matrix: Matrix, vectors: Floats, rows: Rows | slice, mix: Mapping[str, float]
) -> dict[str, Floats]:
    """The signals that need no word in common."""
    sides = {"meaning": matrix.text, "code meaning": matrix.code}
    signals = {name: vectors @ side.values[rows].T for name, side in sides.items() if name in mix}
    if "no example" in mix:
        signals["no example"] = np.tile(matrix.endings.values[rows] == 0, (len(vectors), 1)).astype(
            np.float32
        )
    return signals


def same_point(matrix: Matrix, these: Rows, those: Rows) -> Floats:
    """The chance that two lessons make the same point, for each pair."""
    text, code, endings = matrix.text.values, matrix.code.values, matrix.endings.values
    odds = 4.6 * (text[these] @ text[those].T) + 1.5 * (code[these] @ code[those].T) - 7
    odds += np.float32(3.8) * (endings[these, None] == endings[those])
    chance: Floats = 1 / (1 + np.exp(-odds))
    return chance


def _gather(probes: Sequence[Probe], name: str) -> _Asked:
    field, first = probes[0].signals[name]
    if len(probes) == 1:
        return _Asked(field, first.hashes ^ np.uint32(field), first.counts[None], first.rarity)
    bags = [probe.signals[name][1] for probe in probes]
    terms, columns = np.unique(np.concatenate([bag.hashes for bag in bags]), return_inverse=True)
    counts, rarity = np.zeros((len(bags), len(terms)), np.float32), np.zeros(len(terms), np.float32)
    owners = np.arange(len(bags)).repeat([len(bag.hashes) for bag in bags])
    counts[owners, columns] = np.concatenate([bag.counts for bag in bags])
    rarity[columns] = np.concatenate([bag.rarity for bag in bags])
    return _Asked(field, terms ^ np.uint32(field), counts, rarity)


def _rarity(elsewhere: Floats, holders: Rows, lessons: int) -> Floats:
    expected = np.maximum(holders, 0, dtype=np.float32) + _LESSONS_OF_PRIOR * np.exp(-elsewhere) + 0.5
    rarity: Floats = np.log((lessons + _LESSONS_OF_PRIOR + 1) / expected) * np.sqrt(elsewhere)
    return rarity


def _weigh(asked: _Asked, rarity: Floats) -> Floats:
    """Rare terms count for more, and each probe's weights have unit length."""
    if asked.field is Field.FILE:
        return asked.counts
    weights = asked.counts * rarity
    unit: Floats = weights / (np.sqrt(np.vecdot(weights, weights))[:, None] + 1e-6)
    return unit


def _repeated(asked: _Asked, held: Floats) -> Floats:
    """Near 1 where a probe has all of a lesson's code, whatever else it has. Common words count for less."""
    present = (asked.counts > 0) * np.minimum(asked.rarity / _TELLING_RARITY, 1)
    share = np.minimum(present @ (held * held), 1)
    several_words = ((present @ (held > 0) - 1) / 2).clip(0, 1)
    repeated: Floats = share**4 * several_words
    return repeated


def _held(found: Matches, rows: Rows, terms: int, size: int) -> Floats:
    """Each asked term's weight in each shortlisted row."""
    columns = np.zeros(size, np.min_scalar_type(SHORTLIST))
    columns[rows] = np.arange(1, len(rows) + 1)
    column = columns[found.rows]
    listed = (column > 0).nonzero()[0]
    held = np.zeros((terms, len(rows)), np.float32)
    held[found.asked[listed], column[listed] - 1] = found.weights[listed]
    return held
