"""Keep the App's installations in step with GitHub.

A webhook only says which installation to look at, so late or lost ones do no harm.
"""

from typing import Any

from msgspec import Struct
from sqlalchemy import select

from okl.base.errors import NotFound
from okl.base.fields import GitHubId
from okl.base.times import HOUR, MINUTE
from okl.learn.github.links import link_repo, linked_repo_ids, remove_installation, resume, unlink_repo
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import every, job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.inbox.handlers import Arrival
from okl.records.repos.registry import is_erased, lock_repo
from okl.records.repos.tables import Repo
from okl.remote.github.connection import account_client, link_of, stored_connection
from okl.remote.github.repo_jobs import patiently
from okl.remote.github.tables import Connection, FollowedRepo, Installation

DISCOVER, REFRESH = "github.discover", "github.installation"


class _Installed(Struct):
    id: GitHubId


class InstallationEvent(Struct):
    installation: _Installed | None = None


def installation_changed(db: Db, event: InstallationEvent, arrival: Arrival) -> None:
    if event.installation:
        enqueue(db, REFRESH, event.installation.id)


def repository_deleted(db: Db, event: InstallationEvent, arrival: Arrival) -> None:
    if arrival.live and link_of(db, arrival.repo.id):
        unlink_repo(db, arrival.repo.id)


@every(HOUR, DISCOVER, "github")
def discover(service: Service) -> None:
    """New installations are read at once. The known ones are spread over the hour."""
    if (connection := _app_connection(service)) is None:
        return
    with patiently(service):
        found = {each["id"] for each in account_client(service, connection).each("/app/installations")}
    with service.write() as db:
        known = sorted(db.scalars(select(Installation.id)))
        if connection.webhook_secret is None and not found:  # no webhook will tell of the first one
            enqueue(db, DISCOVER, at=db.now + MINUTE)
        for installation_id in found.symmetric_difference(known):
            enqueue(db, REFRESH, installation_id)
        for turn, installation_id in enumerate(known):
            enqueue(db, REFRESH, installation_id, at=db.now + HOUR * turn / len(known))


@job(REFRESH, "github")
def refresh(service: Service, key: str) -> None:
    if (connection := _app_connection(service)) is None:
        return
    installation_id = int(key)
    with patiently(service):
        try:
            found = account_client(service, connection).get(f"/app/installations/{installation_id}")
        except NotFound:
            remove_installation(service, installation_id)
            return
        if not _store(service, found):
            client = account_client(service, connection, installation_id)
            listed = list(client.each("/installation/repositories", "repositories"))
            _link_exactly(service, installation_id, listed, webhooks=connection.webhook_secret is not None)


def _app_connection(service: Service) -> Connection | None:
    with service.read() as db:
        connection = stored_connection(db)
    return connection if connection and connection.app_id else None


def _store(service: Service, found: dict[str, Any]) -> bool:
    """Says whether it is suspended."""
    account, suspended = found.get("account") or {}, bool(found["suspended_at"])
    with service.write() as db:
        known = db.get(Installation, found["id"])
        woken = known and known.suspended and not suspended
        db.merge(Installation(id=found["id"], account=account.get("login", ""), suspended=suspended))
    for repo_id in linked_repo_ids(service, found["id"]) if woken else ():
        with service.write() as db:
            resume(db, lock_repo(db, repo_id))
    return suspended


def _link_exactly(
    service: Service, installation_id: int, listed: list[dict[str, Any]], webhooks: bool
) -> None:
    with service.read() as db:
        linked = (
            select(Repo.github_id, Repo)
            .join(FollowedRepo)
            .where(FollowedRepo.installation_id == installation_id)
        )
        known = dict(db.execute(linked).all())
    for entry in listed:
        repo = known.pop(entry["id"], None)
        if repo is None or repo.name != entry["full_name"]:
            with service.write() as db:
                if not is_erased(db, entry["id"], entry["full_name"]):
                    link_repo(db, entry, installation_id, webhooks=webhooks, writes=True)
    for repo in known.values():
        with service.write() as db:
            unlink_repo(db, repo.id)
