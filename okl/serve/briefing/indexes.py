"""Each process's indexes, which catch up with the store's versions whenever they are used."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from weakref import WeakKeyDictionary

from sqlalchemy import select

from okl.engine.briefing.index import Index
from okl.engine.briefing.model import load_model
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo
from okl.serve.briefing import entries
from okl.serve.briefing.tables import LoggedBriefing
from okl.serve.briefing.versions import RepoVersion, version_of

MOST_REPOS, MOST_LESSONS = 200, 150_000
_LOADED_AT_ONCE, _WARMED = 2000, 10


class WouldWait(Exception):
    """The index is in use, or has changes to read."""


class _Follower:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.index = Index(load_model())
        self.own = 0
        self.sharing = ("", 0)

    def is_behind(self, version: RepoVersion) -> bool:
        return version.own > self.own or (version.owner, version.shared) != self.sharing

    def catch_up(self, db: Db, version: RepoVersion) -> None:
        if version.own > self.own:
            since = (Lesson.repo_id == version.id) & (Lesson.version > self.own)
            self.index.remove(db.scalars(select(Lesson.id).where(since, Lesson.void)))
            for some in chunks(
                db.scalars(select(Lesson.id).where(since, ~Lesson.void)).all(), _LOADED_AT_ONCE
            ):
                self.index.put(list(entries.load(db, some)))
            self.own = version.own
        if (version.owner, version.shared) != self.sharing:
            self._follow_shared(db, version)
            self.sharing = version.owner, version.shared

    def _follow_shared(self, db: Db, version: RepoVersion) -> None:
        index, shared = self.index, select(Lesson.id, Lesson.version).where(entries.shared_with(version))
        current = set(map(tuple, db.execute(shared)))
        held = {(index.entries[row].number, index.entries[row].version) for row in index.tagged("shared", "")}
        index.remove(number for number, _ in held - current)
        index.put(list(entries.load_shared(db, [number for number, _ in current - held])))


_followers: WeakKeyDictionary[object, OrderedDict[int, _Follower]] = WeakKeyDictionary()
_finding = threading.Lock()


@contextmanager
def current_index(store: Service | Db, version: RepoVersion, may_wait: bool = True) -> Iterator[Index]:
    """The index, locked and at least as new as `version`. A session is opened only if there are changes to read."""
    follower = _follower(store.get_bind() if isinstance(store, Db) else store.engine, version.id)
    if (follower.is_behind(version) and not may_wait) or not follower.lock.acquire(may_wait):
        raise WouldWait
    try:
        if follower.is_behind(version):
            with nullcontext(store) if isinstance(store, Db) else store.read() as db:
                follower.catch_up(db, version)
        yield follower.index
    finally:
        follower.lock.release()


def warm_up(service: Service) -> None:
    """Load the indexes that were last in use, since a hook does not wait for one."""
    load_model()
    with service.read() as db:
        latest = db.scalars(select(LoggedBriefing.repo_id).order_by(LoggedBriefing.at.desc()).limit(1000))
        for repo_id in list(dict.fromkeys(latest))[:_WARMED]:
            with current_index(db, version_of(db, db.get_one(Repo, repo_id))):
                pass


def _follower(engine: object, repo_id: int) -> _Follower:
    with _finding:
        recent = _followers.setdefault(engine, OrderedDict())
        if repo_id not in recent:
            while (
                len(recent) >= MOST_REPOS or sum(len(each.index) for each in recent.values()) > MOST_LESSONS
            ):
                recent.popitem(last=False)
            recent[repo_id] = _Follower()
        recent.move_to_end(repo_id)
        return recent[repo_id]
