"""An index's lessons by row. Packed, one takes half the memory, so a very large store unpacks only some."""

from array import array
from collections.abc import Iterable
from itertools import compress, pairwise

import msgspec

from okl.engine.briefing.values import Entry

_MOST_UNPACKED = 12_000
_unpack = msgspec.msgpack.Decoder(Entry).decode


class Entries(dict[int, Entry]):
    """Only to be read by row, since the dictionary itself holds just the unpacked ones."""

    def __init__(self) -> None:
        self._packed, self._starts = bytearray(), array("q", [0])

    def __missing__(self, row: int) -> Entry:
        if len(self) >= _MOST_UNPACKED:
            self.clear()
        entry = self[row] = _unpack(self._packed[self._starts[row] : self._starts[row + 1]])
        return entry

    def extend(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._append(msgspec.msgpack.encode(entry))

    def keep(self, is_kept: Iterable[bool]) -> None:
        packed, spans = self._packed, compress(pairwise(self._starts), is_kept)
        self._packed, self._starts = bytearray(), array("q", [0])
        self.clear()
        for start, end in spans:
            self._append(packed[start:end])

    def _append(self, packed: bytes | bytearray) -> None:
        self._packed += packed
        self._starts.append(len(self._packed))
