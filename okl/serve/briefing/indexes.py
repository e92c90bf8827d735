"""Each process's indexes, which catch up with the store's versions whenever they are used."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from sqlalchemy import bindparam, select

from okl.engine.briefing.index import Index
from okl.engine.briefing.model import load_model
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.lessons.tables import Lesson
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Organisation, Repo
from okl.serve.briefing import entries
from okl.serve.briefing.tables import LoggedBriefing

MOST_REPOS, MOST_LESSONS = 200, 150_000
_LOADED_AT_ONCE, _WARMED = 10_000, 10
_ORGANISATION_VERSION = select(Organisation.version).where(Organisation.name == bindparam("name"))


class _Follower:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.index = Index(load_model())
        self.version = 0
        self.sharing = ("", 0)

    def catch_up(self, db: Db, repo: Repo, sharing: tuple[str, int]) -> None:
        if repo.version > self.version:
            since = (Lesson.repo_id == repo.id) & (Lesson.version > self.version)
            changed = db.execute(select(Lesson.id, Lesson.void).where(since)).all()
            self.index.remove(number for number, void in changed if void)
            for some in chunks([number for number, void in changed if not void], _LOADED_AT_ONCE):
                self.index.put(list(entries.load(db, some)))
            self.version = repo.version
        if sharing != self.sharing:
            self._follow_shared(db, repo)
            self.sharing = sharing

    def _follow_shared(self, db: Db, repo: Repo) -> None:
        index = self.index
        current = set(
            map(tuple, db.execute(select(Lesson.id, Lesson.version).where(entries.shared_with(repo))))
        )
        held = {(index.entries[row].number, index.entries[row].version) for row in index.tagged("shared", "")}
        index.remove(number for number, _ in held - current)
        index.put(list(entries.load_shared(db, [number for number, _ in current - held])))


_followers: WeakKeyDictionary[object, OrderedDict[int, _Follower]] = WeakKeyDictionary()
_finding = threading.Lock()


@contextmanager
def current_index(db: Db, repo: Repo) -> Iterator[tuple[Index, str]]:
    """The index, locked and as new as `repo`, and the revision that it shows."""
    shared_version = _shared_version(db, repo)
    follower = _follower(db, repo.id)
    with follower.lock:
        follower.catch_up(db, repo, (repo.owner, shared_version))
        yield follower.index, _revision(repo, shared_version)


def warm_up(service: Service) -> None:
    """Load the indexes that were last in use, since a hook does not wait for one."""
    load_model()
    with service.read() as db:
        latest = db.scalars(select(LoggedBriefing.repo_id).order_by(LoggedBriefing.at.desc()).limit(1000))
        for repo_id in list(dict.fromkeys(latest))[:_WARMED]:
            with current_index(db, db.get_one(Repo, repo_id)):
                pass


def approved_only(repo: Repo) -> bool:
    return settings_of(repo).approved_only


def revision_of(db: Db, repo: Repo) -> str:
    return _revision(repo, _shared_version(db, repo))


def _revision(repo: Repo, shared_version: int) -> str:
    which = "-approved" * approved_only(repo)
    return f'"{repo.id}-{repo.version}-{repo.owner}-{shared_version}-{load_model().version:x}{which}"'


def _shared_version(db: Db, repo: Repo) -> int:
    return db.connection().scalar(_ORGANISATION_VERSION, {"name": repo.owner}) or 0


def _follower(db: Db, repo_id: int) -> _Follower:
    with _finding:
        recent = _followers.setdefault(db.get_bind(), OrderedDict())
        if repo_id not in recent:
            while (
                len(recent) >= MOST_REPOS or sum(len(each.index) for each in recent.values()) > MOST_LESSONS
            ):
                recent.popitem(last=False)
            recent[repo_id] = _Follower()
        recent.move_to_end(repo_id)
        return recent[repo_id]
