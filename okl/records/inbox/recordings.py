"""Read recorded deliveries: JSON Lines of `{event, delivery, payload}`, plain or gzipped."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct

from okl.base.errors import Invalid, TooLarge

_LONGEST_LINE = 26 * 1024 * 1024


class Recorded(Struct):
    event: str
    payload: Raw
    delivery: str | int | None = None


_decode = msgspec.json.Decoder(Recorded).decode


def unzipped(file: io.BufferedReader) -> io.BufferedIOBase:
    return gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file


def read_recordings(stream: io.BufferedIOBase) -> Iterator[tuple[int, Recorded]]:
    """Each delivery with its line number. Empty lines are passed over."""
    number = 0
    try:
        while line := stream.readline(_LONGEST_LINE + 1):
            number += 1
            if len(line) > _LONGEST_LINE:
                raise TooLarge(f"Line {number} is longer than GitHub's 25 MB limit for a delivery.")
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, _decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        shape = "one JSON object per line, in UTF-8, with `event`, `delivery` and `payload`"
        raise Invalid(f"Line {number} is not a recorded delivery: {error}. Expected {shape}.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Invalid(f"The gzip file is damaged after line {number}: {error}.") from None
