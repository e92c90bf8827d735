"""The features of many lessons, a row each, laid out for scoring all at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from okl.engine.briefing.features import Features
from okl.engine.briefing.model import DIMENSIONS, Rows
from okl.engine.briefing.postings import Postings


class Column:
    """An array that can be appended to in amortised constant time."""

    def __init__(self, dtype: type, *shape: int) -> None:
        self._room: NDArray[Any] = np.empty((0, *shape), dtype)
        self.values = self._room

    def extend(self, more: Any) -> None:
        used, needed = len(self.values), len(self.values) + len(more)
        if needed > len(self._room):
            self._room = np.empty((needed + needed // 4, *self._room.shape[1:]), self._room.dtype)
            self._room[:used] = self.values
        self._room[used:needed] = more
        self.values = self._room[:needed]

    def keep(self, rows: Rows) -> None:
        self._room = self.values = self.values[rows]


class Matrix:
    def __init__(self) -> None:
        self.postings = Postings()
        self.text = Column(np.float32, DIMENSIONS)
        self.code = Column(np.float32, DIMENSIONS)
        self.endings = Column(np.uint32)

    def __len__(self) -> int:
        return len(self.endings.values)

    def extend(self, features: Sequence[Features]) -> None:
        rows = np.arange(len(self), len(self) + len(features), dtype=np.int32)
        self.postings.add(
            np.frombuffer(b"".join(each.terms for each in features), np.uint32),
            rows.repeat([len(each.terms) // 4 for each in features]),
            np.frombuffer(b"".join(each.weights for each in features), np.float16),
        )
        vectors = np.frombuffer(b"".join(each.vectors for each in features), np.float16)
        self.text.extend(vectors.reshape(-1, 2, DIMENSIONS)[:, 0])
        self.code.extend(vectors.reshape(-1, 2, DIMENSIONS)[:, 1])
        self.endings.extend([each.ending for each in features])

    def keep(self, rows: Rows) -> None:
        new_rows = np.full(len(self), -1, np.intp)
        new_rows[rows] = np.arange(len(rows))
        self.postings.renumber(new_rows)
        for column in (self.text, self.code, self.endings):
            column.keep(rows)
