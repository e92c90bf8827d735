"""Brief from a snapshot, with no server."""

from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from okl.base.errors import Invalid, Unavailable
from okl.engine.briefing.compose import choose
from okl.engine.briefing.features import Features
from okl.engine.briefing.index import Index
from okl.engine.briefing.layout import briefing_of
from okl.engine.briefing.model import load_model
from okl.engine.briefing.question import read_query
from okl.engine.briefing.values import Entry, Query


class Snapshot(Struct):
    revision: str
    model: int
    lessons: list[tuple[Entry, Features]]
    notices: list[str] = []


def brief_offline(snapshot: bytes, request: dict[str, Any]) -> dict[str, Any]:
    """Takes and gives what `POST /api/v1/brief` does."""
    stored, index = _indexed(snapshot)
    try:
        query = msgspec.convert(request, Query)
    except msgspec.ValidationError as error:
        raise Invalid(str(error)) from None
    question = read_query(query, index.model)
    briefing = briefing_of(choose(index, question), query, stored.notices + question.notices, stored.revision)
    reply: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(briefing))
    return reply


@lru_cache(maxsize=1)
def _indexed(snapshot: bytes) -> tuple[Snapshot, Index]:
    try:
        stored = msgspec.msgpack.decode(snapshot, type=Snapshot)
    except msgspec.DecodeError as error:
        raise Unavailable(f"The saved snapshot of lessons cannot be read: {error}.") from None
    if stored.model != load_model().version:
        raise Unavailable("The saved snapshot is from another release of okl. Install the server's release.")
    index = Index(load_model())
    index.put(stored.lessons)
    stored.lessons = []  # the index has them packed, and the cache would keep both
    return stored, index
