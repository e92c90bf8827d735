"""Clients for the stored credentials."""

import functools

from sqlalchemy import select

from okl.access.principal import Principal, find_repo
from okl.errors import Conflict
from okl.github.addresses import api_url_of
from okl.github.app_auth import AppCredential, InstallationCredential
from okl.github.client import Client, Credential
from okl.github.repo_client import RepoClient
from okl.github.tables import Connection, Installation, Link
from okl.repos.tables import Repo
from okl.service import Service
from okl.store.encryption import decrypt
from okl.store.session import Db


def stored_connection(db: Db) -> Connection | None:
    return db.scalar(select(Connection))


def app_id(db: Db) -> int | None:
    return db.scalar(select(Connection.app_id))


def webhook_secret(db: Db) -> str | None:
    """The App's own, which GitHub chose."""
    sealed = db.scalar(select(Connection.webhook_secret))
    return decrypt(db.settings, sealed) if sealed else None


def link_of(db: Db, repo_id: int) -> Link | None:
    if (Link, repo_id) not in db.memo:
        db.memo[Link, repo_id] = db.get(Link, repo_id)
    link: Link | None = db.memo[Link, repo_id]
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
        reached = select(Installation).join(Link).where(Link.repo_id == repo.id, ~Installation.suspended)
        installation = db.scalar(reached)
        connection = stored_connection(db) if installation else None
    if not (installation and connection):
        return None
    client = account_client(service, connection, installation.id)
    return RepoClient(client.api_url, client.credential, repo.name, service.clock, repo.github_id)


def account_client(service: Service, connection: Connection, installation_id: int | None = None) -> Client:
    """Acts as the token's owner, as the App, or as one of the App's installations."""
    api_url = api_url_of(connection.web_url)
    installation_id = installation_id or None
    key = decrypt(service.settings, connection.key)
    return Client(api_url, _credential(api_url, connection.app_id, key, installation_id), clock=service.clock)


@functools.lru_cache(maxsize=2048)
def _credential(api_url: str, app: int | None, key: str, installation_id: int | None) -> Credential:
    """Kept, so that an installation's token lasts its hour and a rate limit is remembered."""
    if app is None:
        return Credential(key)
    if installation_id is None:
        return AppCredential(app, key)
    return InstallationCredential(Client(api_url, AppCredential(app, key)), installation_id)
