"""An inverted index that grows without being rebuilt: sorted runs, merged when they are of like size."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from okl.engine.briefing.model import Floats, Hashes, Rows

_SIZE_RATIO = 8


class _Run(NamedTuple):
    terms: Hashes
    rows: NDArray[np.int32]
    weights: NDArray[np.float16]


class Matches(NamedTuple):
    """One element for each time that an asked term is in a row. `asked` indexes the terms asked for."""

    asked: Rows
    rows: Rows
    weights: Floats


class Postings:
    def __init__(self) -> None:
        self._runs = [_Run(np.empty(0, np.uint32), np.empty(0, np.int32), np.empty(0, np.float16))]

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for run in self._runs for column in run)

    def add(self, terms: Hashes, rows: NDArray[np.int32], weights: NDArray[np.float16]) -> None:
        run = _sorted(_Run(terms, rows, weights))
        while self._runs and len(self._runs[-1].terms) <= _SIZE_RATIO * len(run.terms):
            columns: Iterable[Any] = zip(self._runs.pop(), run, strict=True)
            run = _sorted(_Run(*map(np.concatenate, columns)))
        self._runs.append(run)

    def renumber(self, new_rows: Rows) -> None:
        """Move each row to its new number, and forget those whose number is negative."""
        for position, run in enumerate(self._runs):
            rows = new_rows.astype(np.int32)[run.rows]
            kept = rows >= 0
            self._runs[position] = _Run(run.terms[kept], rows[kept], run.weights[kept])

    def find(self, terms: Hashes) -> Matches:
        found = []
        for run in self._runs:
            starts = run.terms.searchsorted(terms)
            counts = run.terms.searchsorted(terms, "right") - starts
            places = (starts - counts.cumsum() + counts).repeat(counts)
            places += np.arange(len(places))
            found.append((np.arange(len(terms)).repeat(counts), run.rows[places], run.weights[places]))
        asked, rows, weights = zip(*found, strict=True)
        return Matches(
            np.concatenate(asked),
            np.concatenate(rows, dtype=np.intp),
            np.concatenate(weights, dtype=np.float32),
        )


def _sorted(run: _Run) -> _Run:
    order = run.terms.argsort(kind="stable")
    return _Run(run.terms[order], run.rows[order], run.weights[order])
