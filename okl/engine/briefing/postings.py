"""An inverted index that grows without being rebuilt: sorted runs, merged when they are of like size."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from okl.engine.briefing.model import Floats, Hashes, Rows

_SIZE_RATIO = 8


class _Run(NamedTuple):
    """The rows that hold `terms[i]` are `rows[starts[i] : starts[i + 1]]`, in rising order."""

    terms: Hashes
    starts: Rows
    rows: NDArray[np.int32]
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
            found.append((asked, run.rows[places].astype(np.intp), run.weights[places].astype(np.float32)))
        return Matches(*(found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))))

    def weights_in(self, asked: Rows, rows: Rows) -> Floats:
        """Each of these terms' weight in each of a few rows, however long its list is."""
        weights, wanted = np.zeros((len(asked), len(rows)), np.float32), rows.astype(np.int32)
        for run, starts, lengths in self._places:
            if (here := lengths[asked].nonzero()[0]).size:
                firsts = starts[asked[here]]
                bounds = zip(firsts.tolist(), (firsts + lengths[asked[here]] - 1).tolist(), strict=True)
                places = firsts[:, None] + [
                    run.rows[first:last].searchsorted(wanted) for first, last in bounds
                ]
                weights[here] += np.where(run.rows[places] == wanted, run.weights[places], 0)
        return weights


class Postings:
    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self.add(np.empty(0, np.uint32), np.empty(0, np.int32), np.empty(0, np.float16))

    def add(self, terms: Hashes, rows: NDArray[np.int32], weights: NDArray[np.float16]) -> None:
        """The rows rise, and come after all that were added before."""
        order = terms.argsort(kind="stable")
        distinct, lengths = np.unique(terms[order], return_counts=True)
        run = _Run(distinct, np.append(0, lengths.cumsum()), rows[order], weights[order])
        while self._runs and len(self._runs[-1].rows) <= _SIZE_RATIO * len(run.rows):
            run = _merged(self._runs.pop(), run)
        self._runs.append(run)

    def renumber(self, new_rows: Rows) -> None:
        """Move each row to its new number, in the same order, and forget those whose number is negative."""
        for position, run in enumerate(self._runs):
            rows = new_rows.astype(np.int32)[run.rows]
            starts = run.starts - (rows < 0).nonzero()[0].searchsorted(run.starts)
            is_held, kept = starts[:-1] < starts[1:], rows >= 0
            starts = starts[np.append(is_held, True)]
            self._runs[position] = _Run(run.terms[is_held], starts, rows[kept], run.weights[kept])

    def find(self, terms: Hashes) -> Lists:
        return Lists(self._runs, terms)


def _merged(old: _Run, new: _Run) -> _Run:
    """Each new list goes behind the old one of its term. Sorting again would take five times the memory."""
    fresh = np.setdiff1d(new.terms, old.terms, assume_unique=True)
    terms = np.insert(old.terms, old.terms.searchsorted(fresh), fresh)
    starts = sum(run.starts[np.append(run.terms.searchsorted(terms), -1)] for run in (old, new))
    places = old.starts[old.terms.searchsorted(new.terms, "right")].repeat(np.diff(new.starts))
    rows, weights = np.insert(old.rows, places, new.rows), np.insert(old.weights, places, new.weights)
    return _Run(terms, np.asarray(starts), rows, weights)
