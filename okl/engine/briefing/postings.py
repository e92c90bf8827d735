"""An inverted index that grows without being rebuilt: sorted runs, merged when they are of like size."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from okl.engine.briefing.model import Floats, Hashes, Mask, Rows

_SIZE_RATIO = 8
# In one run, so that a row takes two bytes, and a merge little memory.
MOST_ROWS = 2**15


class _Run(NamedTuple):
    """The rows that hold `terms[i]` are `first + rows[starts[i] : starts[i + 1]]`, in rising order."""

    first: int
    end: int
    terms: Hashes
    starts: Rows
    rows: NDArray[np.uint16]
    weights: NDArray[np.float16]


class Matches(NamedTuple):
    """One element for each time that an asked term is in a row. `asked` indexes the terms asked for."""

    asked: Rows
    rows: Rows
    weights: Floats


class Lists:
    """For each of some terms, the rows that hold it."""

    def __init__(self, runs: list[_Run], terms: Hashes) -> None:
        self._places = []
        for run in runs:
            starts = run.starts[run.terms.searchsorted(terms)]
            self._places.append((run, starts, run.starts[run.terms.searchsorted(terms, "right")] - starts))
        self.lengths: Rows = reduce(np.add, [lengths for _, _, lengths in self._places])

    def walk(self, strides: Rows | None) -> Matches:
        """Every row of a list whose stride is 1, and an even sample of the others."""
        found = []
        for run, starts, lengths in self._places:
            counts = lengths if strides is None else -(-lengths // strides)
            asked = np.arange(len(counts)).repeat(counts)
            steps = np.arange(len(asked)) - (counts.cumsum() - counts).repeat(counts)
            places = starts.repeat(counts) + (steps if strides is None else steps * strides.repeat(counts))
            rows = np.add(run.rows[places], run.first, dtype=np.intp)
            found.append((asked, rows, run.weights[places].astype(np.float32)))
        return Matches(*(found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))))

    def weights_in(self, asked: Rows, rows: Rows) -> Floats:
        """Each of these terms' weight in each of a few rising rows, however long its list is."""
        weights = np.zeros((len(asked), len(rows)), np.float32)
        for run, starts, lengths in self._places:
            own, here = slice(*rows.searchsorted((run.first, run.end))), lengths[asked].nonzero()[0]
            wanted, firsts = (rows[own] - run.first).astype(np.uint16), starts[asked[here]]
            if len(wanted) and len(here):
                bounds = zip(firsts.tolist(), (firsts + lengths[asked[here]] - 1).tolist(), strict=True)
                places = firsts[:, None] + np.array([run.rows[a:b].searchsorted(wanted) for a, b in bounds])
                weights[here, own] = run.weights[places].astype(np.float32) * (run.rows[places] == wanted)
        return weights


class Postings:
    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self.add([], np.empty(0, np.uint32), np.empty(0, np.float16))

    def add(self, sizes: Sequence[int], terms: Hashes, weights: NDArray[np.float16]) -> None:
        """Up to MOST_ROWS further rows, each with so many of the terms."""
        first, order = self._runs[-1].end if self._runs else 0, terms.argsort(kind="stable")
        rows = np.arange(len(sizes), dtype=np.uint16).repeat(np.array(sizes, np.intp))
        distinct, lengths = np.unique(terms[order], return_counts=True)
        starts = np.append(0, lengths.cumsum())
        run = _Run(first, first + len(sizes), distinct, starts, rows[order], weights[order])
        while self._runs and _are_alike(self._runs[-1], run):
            run = _merged(self._runs.pop(), run)
        self._runs.append(run)

    def keep(self, is_kept: Mask) -> None:
        """Forget the other rows, and number these afresh."""
        first = 0
        for position, run in enumerate(self._runs):
            own = is_kept[run.first : run.end]
            kept, end = own[run.rows], first + int(own.sum())
            starts = run.starts - (~kept).nonzero()[0].searchsorted(run.starts)
            is_held = starts[:-1] < starts[1:]
            rows = (own.cumsum() - 1).astype(np.uint16)[run.rows[kept]]
            starts = starts[np.append(is_held, True)]
            self._runs[position] = _Run(first, end, run.terms[is_held], starts, rows, run.weights[kept])
            first = end

    def find(self, terms: Hashes) -> Lists:
        return Lists(self._runs, terms)


def _are_alike(old: _Run, new: _Run) -> bool:
    return len(old.rows) <= _SIZE_RATIO * len(new.rows) and new.end - old.first <= MOST_ROWS


def _merged(old: _Run, new: _Run) -> _Run:
    """Each new list goes behind the old one of its term. Sorting again would take five times the memory."""
    fresh = np.setdiff1d(new.terms, old.terms, assume_unique=True)
    terms = np.insert(old.terms, old.terms.searchsorted(fresh), fresh)
    starts = sum(run.starts[np.append(run.terms.searchsorted(terms), -1)] for run in (old, new))
    places = old.starts[old.terms.searchsorted(new.terms, "right")].repeat(np.diff(new.starts))
    rows = np.insert(old.rows, places, new.rows + (new.first - old.first))
    weights = np.insert(old.weights, places, new.weights)
    return _Run(old.first, new.end, terms, np.asarray(starts), rows, weights)
