"""Measure how alike probes and lessons are, one number per signal.

A rough pass over every lesson picks a shortlist; each probe is then compared with the shortlist alone.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np
from msgspec import Struct

from okl.engine.briefing.features import Field
from okl.engine.briefing.matrix import Matrix
from okl.engine.briefing.model import Floats, Hashes, Mask, Rows
from okl.engine.briefing.postings import Matches
from okl.engine.briefing.query_features import Probe

# A text is one probe, so twice as many lessons can be looked at closely as for a change.
SHORTLIST, SHORTLIST_FOR_A_TEXT = 128, 256
# Of a larger store, this many are first picked for all the probes taken as one.
_POOL = 2048
# The rough pass walks the shortest lists of rows, for this many steps more than there are rows. The other
# lists are of common words, which tell little, and it only samples them.
_SPARE_STEPS, _SHORT_LIST, _SAMPLE = 4096, 256, 64
# How rare a word is in a small store is mostly told by how rare it is elsewhere.
_LESSONS_OF_PRIOR = 10
_TELLING_RARITY = 5
_ONE_EACH = np.eye(16, dtype=np.float32)


class Measures(Struct, frozen=True):
    """`signals[name][probe, i]` is about the lesson in row `rows[i]`."""

    rows: Rows
    signals: dict[str, Floats]

    def weighed(self, mix: Mapping[str, float]) -> dict[str, Floats]:
        return {name: mix[name] * values for name, values in self.signals.items()}


class _Asked(Struct, frozen=True):
    """The terms of all the probes, one signal's after another's. `counts` has a row for each probe."""

    spans: dict[str, slice]
    fields: Hashes
    terms: Hashes
    counts: Floats
    rarity: Floats
    # For each signal, 1 at its terms.
    members: Floats


def measure(
    matrix: Matrix,
    probes: Sequence[Probe],
    allowed: Mask,
    mix: Mapping[str, float],
    words_first: bool = False,
) -> Measures:
    """Compare probes of one kind with the allowed rows. Other rows' words count for nothing.

    With `words_first`, a large store's lessons that are alike only in meaning are passed over.
    """
    asked = _asked(probes, [name for name in probes[0].signals if name in mix])
    lists = matrix.postings.find(asked.terms ^ asked.fields)
    strides = _strides(lists.lengths, asked.fields, len(matrix))
    found, rows, holders = lists.walk(strides), allowed.nonzero()[0], lists.lengths
    if len(rows) < len(matrix):
        hidden = np.bincount(found.asked[~allowed[found.rows]], minlength=len(holders))
        holders = np.maximum(holders - hidden * (1 if strides is None else strides), 0)
    weights, vectors = _weighed(asked, holders, len(rows)), np.array([probe.vector for probe in probes])
    if "file type" in mix:  # these are flags, which count as they are
        weights = np.where(asked.fields == Field.FILE, asked.counts, weights)

    if len(rows) > (most := SHORTLIST_FOR_A_TEXT if "words" in mix else SHORTLIST):
        rough = _roughly(asked, weights, found, strides, mix, len(matrix))
        if len(rows) <= _POOL or not words_first:
            rows = _pool(matrix, rows, rough, vectors, mix)
            rough[rows] = _with_dense(rough[rows], _dense(matrix, vectors, rows, mix), mix)
        rows = _leading(rows, rough, most)

    held = _held(found, rows, len(holders), len(matrix))
    if strides is not None:
        sampled = (strides > 1).nonzero()[0]
        held[sampled] = lists.weights_in(sampled, rows)
    signals = {name: weights[:, span] @ held[span] for name, span in asked.spans.items()}
    signals |= _dense(matrix, vectors, rows if len(rows) < len(matrix) else slice(None), mix)
    if "task covered" in mix:
        asking, having = weights[:, asked.spans["words"]], held[asked.spans["words"]]
        signals["task covered"] = (asking * asking) @ (having > 0).astype(np.float32)
        signals["further words"] = signals["words"] - (asking.T * having).max(axis=0, initial=0)
    if "repeats its code" in mix:
        signals["repeats its code"] = _repeated(asked, asked.spans["repeats its code"], held)
    if "crowding" in mix:
        crowding = np.log(same_point(matrix, rows).sum(axis=0) + 0.1)
        signals["crowding"] = np.tile(crowding - crowding.mean(), (len(probes), 1))
    return Measures(rows, signals)


def _strides(lengths: Rows, fields: Hashes, size: int) -> Rows | None:
    """None if every list is walked."""
    if size < _SHORT_LIST:
        return None
    strides, order = lengths // _SAMPLE + 1, lengths.argsort(kind="stable")
    strides[order[lengths[order].cumsum() <= size + _SPARE_STEPS]] = 1
    # A file's type tells much, however common it is.
    strides[(lengths < _SHORT_LIST) | (fields == Field.FILE)] = 1
    return strides


def _roughly(
    asked: _Asked, weights: Floats, found: Matches, strides: Rows | None, mix: Mapping[str, float], size: int
) -> Floats:
    """Each row's score by the lists that were walked, were it compared with the best probe for every term."""
    shares = np.array([mix[name] for name in asked.spans], np.float32)
    best_case = _highest(weights) * (shares @ asked.members)
    if strides is not None:
        best_case[strides > 1] = 0
    return np.bincount(found.rows, best_case[found.asked] * found.weights, size).astype(np.float32)


def _highest(by_probe: Floats) -> Floats:
    highest: Floats = by_probe[0] if len(by_probe) == 1 else by_probe.max(axis=0)
    return highest


def _with_dense(scores: Floats, dense: dict[str, Floats], mix: Mapping[str, float]) -> Floats:
    return sum((mix[name] * _highest(each) for name, each in dense.items()), scores)


def _pool(matrix: Matrix, rows: Rows, rough: Floats, vectors: Floats, mix: Mapping[str, float]) -> Rows:
    if len(rows) <= _POOL:
        return rows
    as_one = _dense(matrix, vectors.mean(axis=0, keepdims=True), slice(None), mix)
    return _leading(rows, _with_dense(rough, as_one, mix), _POOL)


def _leading(rows: Rows, scores: Floats, most: int) -> Rows:
    best = rows[(-scores[rows]).argpartition(most)[:most]]
    best.sort()
    return best


def _dense(
    matrix: Matrix, vectors: Floats, rows: Rows | slice, mix: Mapping[str, float]
) -> dict[str, Floats]:
    """The signals that need no word in common."""
    sides = {"meaning": matrix.text, "code meaning": matrix.code}
    signals = {name: side.like(vectors, rows) for name, side in sides.items() if name in mix}
    if "no example" in mix:
        lacking = (matrix.endings.values[rows] == 0).astype(np.float32)
        signals["no example"] = np.tile(lacking, (len(vectors), 1))
    return signals


def same_point(matrix: Matrix, rows: Rows) -> Floats:
    """The chance that two lessons make the same point, for each pair."""
    endings = matrix.endings.values[rows]
    odds = 4.6 * matrix.text.among(rows) + 1.5 * matrix.code.among(rows) - 7
    odds += np.float32(3.8) * (endings[:, None] == endings)
    chance: Floats = 1 / (1 + np.exp(-odds))
    return chance


def _asked(probes: Sequence[Probe], names: list[str]) -> _Asked:
    terms, counts, rarity = zip(*[_gathered(probes, name) for name in names], strict=True)
    ends = list(accumulate(sizes := list(map(len, terms))))
    return _Asked(
        spans=dict(zip(names, map(slice, [0, *ends], ends), strict=False)),
        fields=np.array([probes[0].signals[name][0] for name in names], np.uint32).repeat(sizes),
        terms=np.concatenate(terms),
        counts=np.concatenate(counts, axis=1),
        rarity=np.concatenate(rarity),
        members=_ONE_EACH[: len(names), : len(names)].repeat(sizes, axis=1),
    )


def _gathered(probes: Sequence[Probe], name: str) -> tuple[Hashes, Floats, Floats]:
    if len(probes) == 1:
        only = probes[0].signals[name][1]
        return only.hashes, only.counts[None], only.rarity
    bags = [probe.signals[name][1] for probe in probes]
    terms, columns = np.unique(np.concatenate([bag.hashes for bag in bags]), return_inverse=True)
    counts, rarity = np.zeros((len(bags), len(terms)), np.float32), np.zeros(len(terms), np.float32)
    owners = np.arange(len(bags)).repeat([len(bag.hashes) for bag in bags])
    counts[owners, columns] = np.concatenate([bag.counts for bag in bags])
    rarity[columns] = np.concatenate([bag.rarity for bag in bags])
    return terms, counts, rarity


def _weighed(asked: _Asked, holders: Rows, lessons: int) -> Floats:
    """Rare terms count for more, and each probe's weights for a signal have unit length."""
    expected = holders.astype(np.float32) + _LESSONS_OF_PRIOR * np.exp(-asked.rarity) + 0.5
    weights = asked.counts * (np.log((lessons + _LESSONS_OF_PRIOR + 1) / expected) * np.sqrt(asked.rarity))
    unit: Floats = weights / ((np.sqrt((weights * weights) @ asked.members.T) + 1e-6) @ asked.members)
    return unit


def _repeated(asked: _Asked, span: slice, held: Floats) -> Floats:
    """Near 1 where a probe has all of a lesson's code, whatever else it has. Common words count for less."""
    held = held[span]
    present = (asked.counts[:, span] > 0) * np.minimum(asked.rarity[span] / _TELLING_RARITY, 1)
    share = np.minimum(present @ (held * held), 1)
    several_words = ((present @ (held > 0) - 1) / 2).clip(0, 1)
    repeated: Floats = share**4 * several_words
    return repeated


def _held(found: Matches, rows: Rows, terms: int, size: int) -> Floats:
    """Each asked term's weight in each shortlisted row."""
    if len(rows) < size:
        columns = np.full(size, -1, np.int16)
        columns[rows] = np.arange(len(rows))
        column = columns[found.rows]
        listed = (column >= 0).nonzero()[0]
        found = Matches(found.asked[listed], column[listed].astype(np.intp), found.weights[listed])
    held = np.zeros((terms, len(rows)), np.float32)
    held[found.asked, found.rows] = found.weights
    return held
