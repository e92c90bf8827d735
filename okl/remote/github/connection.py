"""Clients for the stored credentials."""

import functools

from sqlalchemy import select

from okl.base.errors import Conflict
from okl.platform.service import Service
from okl.platform.store.encryption import decrypt
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, find_repo
from okl.records.repos.tables import Repo
from okl.remote.github.addresses import api_url_of
from okl.remote.github.app_auth import AppCredential, InstallationCredential
from okl.remote.github.client import Credential, GitHubClient
from okl.remote.github.repo_client import RepoClient
from okl.remote.github.tables import Connection, FollowedRepo, Installation


def stored_connection(db: Db) -> Connection | None:
    return db.scalar(select(Connection))


def app_id(db: Db) -> int | None:
    return db.scalar(select(Connection.app_id))


def webhook_secret(db: Db) -> str | None:
    """The App's own, which GitHub chose."""
    sealed = db.scalar(select(Connection.webhook_secret))
    return decrypt(db.settings, sealed) if sealed else None


def link_of(db: Db, repo_id: int) -> FollowedRepo | None:
    if (FollowedRepo, repo_id) not in db.memo:
        db.memo[FollowedRepo, repo_id] = db.get(FollowedRepo, repo_id)
    link: FollowedRepo | None = db.memo[FollowedRepo, repo_id]
    return link


def linked_repo(db: Db, principal: Principal, name: str) -> Repo:
    """For a maintainer's request that takes credentials. A refusal says how to get them."""
    repo = find_repo(db, principal, name, "maintainer")
    if repo and link_of(db, repo.id):
        return repo
    if (connection := stored_connection(db)) is None:
        remedy = f"Create an App on the server's /setup page, or run `okl github connect {name}`."
    elif connection.app_id:
        remedy = f"Install the App on it: {install_url(connection)}"
    else:
        remedy = f"Run `okl github add {name}`."
    raise Conflict(f"There are no GitHub credentials for {name}. {remedy}")


def install_url(connection: Connection) -> str | None:
    return connection.app_url and f"{connection.app_url}/installations/new"


def client_for(service: Service, repo: Repo) -> RepoClient | None:
    """None while no credentials reach the repository. Makes no request itself."""
    with service.read() as db:
        reached = (
            select(Installation)
            .join(FollowedRepo)
            .where(FollowedRepo.repo_id == repo.id, ~Installation.suspended)
        )
        installation = db.scalar(reached)
        connection = stored_connection(db) if installation else None
    if not (installation and connection):
        return None
    account = account_client(service, connection, installation.id)
    client = RepoClient(account.api_url, account.credential, repo.name, service.clock, repo.github_id)
    client.may_write = service.may_post
    return client


def account_client(
    service: Service, connection: Connection, installation_id: int | None = None
) -> GitHubClient:
    """Acts as the token's owner, as the App, or as one of the App's installations."""
    api_url = api_url_of(connection.web_url)
    installation_id = installation_id or None
    key = decrypt(service.settings, connection.key)
    return GitHubClient(
        api_url, _credential(api_url, connection.app_id, key, installation_id), clock=service.clock
    )


@functools.lru_cache(maxsize=2048)
def _credential(api_url: str, app: int | None, key: str, installation_id: int | None) -> Credential:
    """Kept, so that an installation's token lasts its hour and a rate limit is remembered."""
    if app is None:
        return Credential(key)
    if installation_id is None:
        return AppCredential(app, key)
    return InstallationCredential(GitHubClient(api_url, AppCredential(app, key)), installation_id)
