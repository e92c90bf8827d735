"""One pass over a log of any size, keeping the megabyte or two that may explain a failure."""

import codecs
import heapq
import io
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Any, NamedTuple

_BLOCK_BYTES = 16_384
_RECENT_BLOCKS = 24
_ALARMING_BLOCKS = 32
_ALARMS = (
    b"FAIL",
    b"rror:",
    b"rror[",
    b"ERROR",
    b"xception",
    b"panic",
    b"atal",
    b"xpected",
    b"not ok",
    b"ailed",
)
_STEP_STARTS = (b"##[group]Run ", b"\x1b[0K$ ")
_STEP_FAILED = re.compile(rb"\" (?:failed and )?exited with [1-9]")


class LogBlock(NamedTuple):
    place: int
    first_line: int
    data: bytes


class _InUtf8(io.RawIOBase):
    """PowerShell writes UTF-16, and says so with a byte order mark. Anything else passes as it is."""

    def __init__(self, log: IO[bytes]) -> None:
        self._chunks: Iterator[bytes] = iter(partial(log.read, _BLOCK_BYTES), b"")
        self._unread = next(self._chunks, b"")
        if self._unread.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            texts = codecs.iterdecode(chain([self._unread], self._chunks), "utf-16", "replace")
            self._chunks, self._unread = map(str.encode, texts), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread or next(self._chunks, b"")
        size = min(len(buffer), len(data))
        buffer[:size], self._unread = data[:size], data[size:]
        return size


def worth_reading(log: IO[bytes]) -> list[LogBlock]:
    """The end of the log, what led up to its first and last failed step, and its most alarming parts."""
    recent: deque[LogBlock] = deque(maxlen=_RECENT_BLOCKS)
    alarming: list[tuple[int, LogBlock]] = []
    step_start: list[LogBlock] = []
    first_failure: list[LogBlock] = []
    last_failure: list[LogBlock] = []
    for block in _blocks(io.BufferedReader(_InUtf8(log))):
        recent.append(block)
        heapq.heappush(alarming, (sum(alarm in block.data for alarm in _ALARMS), block))
        if len(alarming) > _ALARMING_BLOCKS:
            heapq.heappop(alarming)
        if b"##[error]" in block.data or _STEP_FAILED.search(block.data):
            last_failure = [*step_start, *recent]
            first_failure = first_failure or last_failure
        if any(start in block.data for start in _STEP_STARTS):
            step_start = [block]
    return sorted({*recent, *first_failure, *last_failure, *step_start, *(block for _, block in alarming)})


def abridged(log: IO[bytes]) -> bytes:
    """A log worth sending: what is left out becomes empty lines, so that line numbers hold."""
    kept, line = bytearray(), 1
    for block in worth_reading(log):
        kept += b"\n" * (block.first_line - line) + block.data
        line = block.first_line + block.data.count(b"\n")
    return bytes(kept)


def _blocks(log: IO[bytes]) -> Iterator[LogBlock]:
    place, line, rest = 0, 1, b""
    while data := rest + log.read(_BLOCK_BYTES):
        if line == 1 and b"\n" not in data and (end := data.rfind(b"\r") + 1):
            data, rest = data[:end], data[end:]  # such a log is no huge line, whose middle could go
        else:
            data, rest = data + _rest_of_line(log), b""
        yield LogBlock(place, line, data.replace(b"\0", b""))
        place, line = place + 1, line + data.count(b"\n")


def _rest_of_line(log: IO[bytes]) -> bytes:
    """A huge line loses its middle."""
    pieces: deque[bytes] = deque(maxlen=2)
    while piece := log.readline(_BLOCK_BYTES):
        pieces.append(piece)
        if piece.endswith(b"\n"):
            break
    return b"".join(pieces)
