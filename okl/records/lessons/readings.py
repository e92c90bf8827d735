"""What a reader made of a thread, as its source keeps it."""

import msgspec
from msgspec import Struct

from okl.engine.lessons.values import Draft
from okl.records.lessons.tables import Source


class Reading(Struct, frozen=True, kw_only=True):
    digest: str  # of the whole thread. A reply changes it, and the thread is read again
    basis: str  # of the comments that it rests on. If that changes, it no longer holds
    comment_id: int | None = None
    quote: str = ""
    draft: Draft | None = None  # this thread's own point, which tidying does not overwrite


def reading_of(source: Source) -> Reading | None:
    return msgspec.convert(source.reading, Reading | None)


def untidy(source: Source) -> None:
    """Give a source that carries its lesson's tidied words its own back."""
    if source.worded_by == "tidy" and (reading := reading_of(source)) and reading.draft:
        source.draft, source.worded_by = reading.draft, "read"
