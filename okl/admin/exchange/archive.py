"""okl's own export: a repository's lessons, each with its threads, signals, history, links and detector.

Proofs are left out, because a proof is only good where it was run.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from sqlalchemy import and_, select

from okl.admin.exchange.jobs import admit_waiting
from okl.platform.service import Service
from okl.platform.store.base import Base
from okl.platform.store.session import Db, chunks
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.tables import HistoryEntry, Lesson, Link, Signal, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment, Pull

Row = dict[str, Any]
VERSION = 1
# These only make sense in the store that they are in, or are worked out again on import.
LOCAL = {"repo_id", "lesson_id", "version", "point", "read_failures"}


class Archived(Struct):
    lesson: Row
    sources: list[Row] = []
    comments: list[Row] = []
    signals: list[Row] = []
    history: list[Row] = []
    links: list[Row] = []
    detector: Row | None = None


class Archive(Struct):
    format: Literal["okl-lessons"]
    version: Annotated[int, Meta(ge=1)]
    repo: str
    lessons: list[Archived]
    pulls: list[Row]


def write_archive(service: Service, repo: Repo) -> Iterator[bytes]:
    """An Archive as JSON, one lesson a line, in pieces so that its size does not matter."""
    admit_waiting(service, repo.id)
    head = msgspec.json.encode({"format": "okl-lessons", "version": VERSION, "repo": repo.name})
    yield head[:-1] + b',"lessons":[\n'
    with service.read() as db:
        ids = db.scalars(
            select(Lesson.id).where(Lesson.repo_id == repo.id, ~Lesson.void).order_by(Lesson.id)
        ).all()
    for position, some in enumerate(chunks(ids)):
        with service.read() as db:
            yield b",\n" * bool(position) + b",\n".join(map(msgspec.json.encode, _archived(db, some)))
    with service.read() as db:
        cited = select(Source.pr).where(Source.repo_id == repo.id, Source.lesson_id.is_not(None))
        pulls = _rows(db, Pull, Pull.repo_id == repo.id, Pull.number.in_(cited))
    yield b'\n],"pulls":' + msgspec.json.encode([_portable(row) for row in pulls]) + b"}\n"


def _archived(db: Db, ids: Sequence[int]) -> list[Archived]:
    sources = _rows(db, Source, Source.lesson_id.in_(ids), Source.kind != "record")
    lesson_of = {source["id"]: source["lesson_id"] for source in sources}
    on_sources = Signal.source_id.in_(select(Source.id).where(Source.lesson_id.in_(ids)))
    parts = {
        "sources": sources,
        "signals": _rows(db, Signal, Signal.lesson_id.in_(ids) | on_sources),
        "history": _rows(db, HistoryEntry, HistoryEntry.lesson_id.in_(ids)),
        "links": _rows(db, Link, Link.lesson_id.in_(ids), Link.kind != "elsewhere"),
    }
    found: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for name, rows in parts.items():
        for row in rows:
            found[row["lesson_id"] or lesson_of.get(row["source_id"], 0)].setdefault(name, []).append(
                _portable(row)
            )
    in_thread = and_(
        Comment.repo_id == Source.repo_id, Comment.kind == Source.kind, Comment.thread_id == Source.comment_id
    )
    threads = select(Source.lesson_id, Comment.__table__).where(in_thread, Source.lesson_id.in_(ids))
    for comment in db.execute(threads.where(~Comment.ours).order_by(Comment.id)).mappings():
        found[comment["lesson_id"]].setdefault("comments", []).append(_portable(dict(comment)))
    for row in _rows(db, StoredDetector, StoredDetector.lesson_id.in_(ids)):
        found[row["lesson_id"]]["detector"] = _portable(row)
    return [Archived(_portable(row), **found[row["id"]]) for row in _rows(db, Lesson, Lesson.id.in_(ids))]


def _rows(db: Db, kind: type[Base], *conditions: Any) -> list[Row]:
    table = Base.metadata.tables[kind.__tablename__]
    return [
        dict(row)
        for row in db.execute(select(table).where(*conditions).order_by(*table.primary_key)).mappings()
    ]


def _portable(row: Row) -> Row:
    return {str(name): value for name, value in row.items() if name not in LOCAL}
