"""A thread that makes several points: its own source carries the main one, and each other gets a source too."""

from collections.abc import Collection
from typing import get_args

from sqlalchemy import select

from okl.engine.threads.thread import ThreadKind
from okl.platform.store.session import Db
from okl.records.lessons.sources import source_changed, source_keyed
from okl.records.lessons.tables import Source
from okl.records.repos.tables import Repo
from okl.records.reviews.conversation import ThreadKey

FURTHER = "further_point"


def further_point(db: Db, repo: Repo, thread: Source, turn: int) -> Source:
    point = source_keyed(db, repo, FURTHER, f"{_prefix(thread)}{turn}")
    for name in ("pr", "comment_id", "url", "created_at", "revised_at", "digest"):
        setattr(point, name, getattr(thread, name))
    point.withdrawn = False  # it may have been, while its edited thread waited to be read again
    return point


def further_points(db: Db, repo: Repo, threads: Collection[Source]) -> dict[Source, list[Source]]:
    nearby = select(Source).filter_by(repo_id=repo.id, kind=FURTHER, withdrawn=False)
    points = db.scalars(nearby.where(Source.pr.in_({each.pr for each in threads}))).all() if threads else []
    return {each: [point for point in points if point.key.startswith(_prefix(each))] for each in threads}


def withdraw_point(db: Db, point: Source) -> None:
    point.withdrawn, point.reading, point.worded_by = True, None, ""
    source_changed(db, point)


def thread_of(repo_id: int, kind: str, key: str) -> ThreadKey | None:
    """The thread that a source's words come from, if any."""
    if kind == FURTHER:
        kind, _, key = key.rpartition(":")[0].partition(":")
    return ThreadKey(repo_id, kind, int(key)) if kind in get_args(ThreadKind) and key.isdecimal() else None


def _prefix(thread: Source) -> str:
    return f"{thread.kind}:{thread.key}:"
