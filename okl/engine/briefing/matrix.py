"""The features of many lessons, a row each, laid out for scoring all at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from okl.engine.briefing.features import Features
from okl.engine.briefing.model import DIMENSIONS, Floats, Mask, Rows
from okl.engine.briefing.postings import MOST_ROWS, Postings

_STEPS, _CONVERTED_AT_ONCE = 127, 4096


class Column:
    """An array that can be appended to in amortised constant time. Room that was never written takes no memory."""

    def __init__(self, dtype: type, *shape: int) -> None:
        self._room: NDArray[Any] = np.empty((0, *shape), dtype)
        self.values = self._room

    def extend(self, more: Any) -> None:
        used, needed = len(self.values), len(self.values) + len(more)
        if needed > len(self._room):
            self._room = np.empty((2 * needed, *self._room.shape[1:]), self._room.dtype)
            self._room[:used] = self.values
        self._room[used:needed] = more
        self.values = self._room[:needed]

    def keep(self, is_kept: Mask) -> None:
        self._room = self.values = self.values[is_kept]


class Vectors(Column):
    """Of at most unit length, at a byte for each number. That moves a likeness by about 0.002."""

    def __init__(self) -> None:
        super().__init__(np.int8, DIMENSIONS)

    def extend(self, more: Any) -> None:
        super().extend(np.rint(more.astype(np.float32) * _STEPS))

    def like(self, vectors: Floats, rows: Rows | slice) -> Floats:
        """A row for each of the vectors."""
        held = self.values[rows]
        likeness: Floats = vectors / np.float32(_STEPS)
        if len(held) > _CONVERTED_AT_ONCE:
            likeness = np.einsum("vd,rd->vr", likeness, held)
        else:
            likeness = likeness @ held.astype(np.float32).T
        return likeness

    def among(self, rows: Rows) -> Floats:
        """The likeness of each pair."""
        held = self.values[rows].astype(np.float32)
        likeness: Floats = held @ held.T / _STEPS**2
        return likeness


class Matrix:
    def __init__(self) -> None:
        self.postings = Postings()
        self.text = Vectors()
        self.code = Vectors()
        self.endings = Column(np.uint32)

    def __len__(self) -> int:
        return len(self.endings.values)

    def extend(self, features: Sequence[Features]) -> None:
        for some in (features[at : at + MOST_ROWS] for at in range(0, len(features), MOST_ROWS)):
            self.postings.add(
                [len(each.terms) // 4 for each in some],
                np.frombuffer(b"".join(each.terms for each in some), np.uint32),
                np.frombuffer(b"".join(each.weights for each in some), np.float16),
            )
        vectors = np.frombuffer(b"".join(each.vectors for each in features), np.float16)
        self.text.extend(vectors.reshape(-1, 2, DIMENSIONS)[:, 0])
        self.code.extend(vectors.reshape(-1, 2, DIMENSIONS)[:, 1])
        self.endings.extend([each.ending for each in features])

    def keep(self, is_kept: Mask) -> None:
        for part in (self.postings, self.text, self.code, self.endings):
            part.keep(is_kept)
