"""Start and stop following a repository."""

import math
from typing import Any

import msgspec
from sqlalchemy import delete, select

from okl.learn.github.backfill import BACKFILL, backfill_on_link
from okl.learn.github.people import LOOK_UP_ALL
from okl.learn.github.sync import SYNC
from okl.platform.jobs.queue import BULK, LIVE, enqueue
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.repos.registry import Described, lock_repo, note_repo
from okl.records.repos.settings import speak_as
from okl.records.repos.tables import Permission, Repo
from okl.remote.github.connection import link_of
from okl.remote.github.tables import PERSONAL, FollowedRepo, Installation


def link_repo(db: Db, listed: dict[str, Any], installation_id: int, *, webhooks: bool, writes: bool) -> Repo:
    """Without write access, a token cannot ask for people's permissions, and okl posts nothing with it."""
    repo = note_repo(db, msgspec.convert(listed, Described), db.now)
    repo.connected = writes
    if link := link_of(db, repo.id):
        link.installation_id, link.webhooks = installation_id, webhooks
        return repo
    speak_as(repo, db.get_one(Installation, PERSONAL).account if installation_id == PERSONAL else "")
    now = math.floor(db.now)  # GitHub's times have no fractions
    link = FollowedRepo(
        repo_id=repo.id, installation_id=installation_id, webhooks=webhooks, linked_at=now, missed_at=now
    )
    db.add(link)
    db.memo[FollowedRepo, repo.id] = link
    backfill_on_link(db, repo)
    resume(db, repo)
    return repo


def resume(db: Db, repo: Repo) -> None:
    """Take up whatever stopped while there were no working credentials."""
    enqueue(db, SYNC, repo.id, priority=LIVE)
    enqueue(db, BACKFILL, repo.id, priority=BULK)
    enqueue(db, LOOK_UP_ALL, repo.id, priority=BULK)


def unlink_repo(db: Db, repo_id: int) -> None:
    """Its lessons stay. From here on okl only listens to it."""
    lock_repo(db, repo_id).connected = False
    db.execute(delete(FollowedRepo).where(FollowedRepo.repo_id == repo_id))
    db.execute(delete(Permission).where(Permission.repo_id == repo_id))
    db.memo[FollowedRepo, repo_id] = None


def linked_repo_ids(service: Service, installation_id: int) -> set[int]:
    with service.read() as db:
        return set(
            db.scalars(select(FollowedRepo.repo_id).where(FollowedRepo.installation_id == installation_id))
        )


def remove_installation(service: Service, installation_id: int) -> None:
    for repo_id in linked_repo_ids(service, installation_id):
        with service.write() as db:
            unlink_repo(db, repo_id)
    with service.write() as db:
        db.execute(delete(Installation).where(Installation.id == installation_id))
