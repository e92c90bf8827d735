"""Find the stored sources that make a point like a given one, in time that does not grow with the store."""

import hashlib
from functools import cache
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Select, bindparam, delete, select, union_all

from okl.engine.lessons.values import Draft
from okl.engine.threads.matching import Point, compare, point_of
from okl.learn.threads.tables import PointKey
from okl.platform.store.session import Db
from okl.records.lessons.tables import Source

# Only the newest sources under each key are compared. A key that many share says little anyway.
_PER_KEY = 30
_decode = msgspec.msgpack.Decoder(Point).decode
_UNINDEX = delete(PointKey).where(PointKey.source_id == bindparam("source"))


class Neighbour(NamedTuple):
    relation: str
    score: float
    id: int
    repo_id: int
    lesson_id: int | None
    pr: int | None
    verdict: str
    pinned: bool


def stored_point(source: Source) -> Point | None:
    return _point(source.point, source.wording) if source.point else None


def packed(point: Point) -> bytes:
    return msgspec.msgpack.encode(point, order="deterministic")


def _point(stored: bytes, wording: Any) -> Point:
    try:
        return _decode(stored)
    except msgspec.ValidationError:  # stored by 0.1.0, whose keys still lead here
        return point_of(msgspec.convert(wording, Draft)) if wording else Point(keys=())


def store_point(db: Db, source: Source, point: Point | None) -> bool:
    """Says whether it differs from the point that the source had."""
    encoded = packed(point) if point else None
    if encoded == source.point:
        return False
    if source.point:
        db.connection().execute(_UNINDEX, {"source": source.id})
    source.point = encoded
    if point:
        index_point(db, source, point, source.repo_id)
    return True


def index_point(db: Db, source: Source, point: Point, scope: int | str) -> None:
    """`scope` is a repository's id or an organisation's name."""
    db.flush()
    db.insert_missing(PointKey, [{"key": key, "source_id": source.id} for key in _hashed(point, scope)])


def neighbours_of(db: Db, source: Source, point: Point, scope: int | str) -> list[Neighbour]:
    """The closest first. Withdrawn sources are left out."""
    if not (keys := _hashed(point, scope)):
        return []
    db.flush()
    found = []
    rows = db.connection().execute(_sharing(len(keys)), {f"key{n}": key for n, key in enumerate(keys)})
    for stored, wording, *row in rows.all():
        if (
            row[0] != source.id
            and (likeness := compare(point, _point(stored, wording))).relation != "different"
        ):
            found.append(Neighbour(likeness.relation, likeness.score, *row))
    return sorted(found, key=lambda neighbour: (-neighbour.score, neighbour.id))


def _hashed(point: Point, scope: int | str) -> list[int]:
    digests = {hashlib.blake2b(f"{scope!r} {key}".encode(), digest_size=8).digest() for key in point.keys}
    return [int.from_bytes(digest, signed=True) for digest in sorted(digests)]


@cache
def _sharing(key_count: int) -> Select[*tuple[Any, ...]]:
    newest = select(PointKey.source_id).order_by(PointKey.source_id.desc()).limit(_PER_KEY)
    lists = [select(newest.where(PointKey.key == bindparam(f"key{n}")).subquery()) for n in range(key_count)]
    columns = (getattr(Source, name) for name in Neighbour._fields[2:])
    return select(Source.point, Source.wording, *columns).where(
        Source.id.in_(union_all(*lists)), ~Source.withdrawn, Source.point.is_not(None)
    )
