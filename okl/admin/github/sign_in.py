"""Signing in with GitHub, through the App. The person's token is used once and never stored."""

from urllib.parse import urlencode

import requests
from msgspec import Struct
from sqlalchemy import select

from okl.base.errors import Conflict, Unauthenticated, Unavailable
from okl.learn.github.feed import can_push
from okl.platform.service import Service
from okl.platform.store.encryption import decrypt
from okl.platform.store.session import Db, chunks
from okl.records.repos.tables import Repo
from okl.remote.github.addresses import api_url_of
from okl.remote.github.client import TIMEOUT_SECONDS, Credential, GitHubClient
from okl.remote.github.connection import stored_connection
from okl.remote.github.manifest import SIGN_IN_CALLBACK
from okl.remote.github.tables import Connection, FollowedRepo


class SignedIn(Struct, frozen=True):
    """The sets hold okl's ids of repositories. Whatever is writable is readable too."""

    login: str
    readable: frozenset[int]
    writable: frozenset[int]


def can_sign_in(db: Db) -> bool:
    return db.scalar(select(Connection.client_secret)) is not None


def sign_in_url(db: Db, okl_url: str, state: str) -> str:
    """The caller keeps `state` in the browser's cookie, and compares it on the way back."""
    connection = _connection(db)
    callback = (db.settings.public_url or okl_url).rstrip("/") + SIGN_IN_CALLBACK
    query = {"client_id": connection.client_id, "redirect_uri": callback, "state": state}
    return f"{connection.web_url}/login/oauth/authorize?{urlencode(query)}"


def finish_sign_in(service: Service, code: str) -> SignedIn:
    with service.read() as db:
        connection = _connection(db)
    client = GitHubClient(api_url_of(connection.web_url), Credential(_user_token(service, connection, code)))
    writes = {
        repo["id"]: can_push(repo)
        for installation in client.each("/user/installations", "installations")
        for repo in client.each(f"/user/installations/{installation['id']}/repositories", "repositories")
    }
    linked = select(Repo.id, Repo.github_id).join(FollowedRepo)
    with service.read() as db:
        rows = [
            row for ids in chunks(list(writes)) for row in db.execute(linked.where(Repo.github_id.in_(ids)))
        ]
    writable = frozenset(row.id for row in rows if writes[row.github_id])
    return SignedIn(client.get("/user")["login"].lower(), frozenset(row.id for row in rows), writable)


def _connection(db: Db) -> Connection:
    connection = stored_connection(db)
    if connection is None or connection.client_secret is None:
        raise Conflict("Signing in with GitHub takes a connected App, with its client secret.")
    return connection


def _user_token(service: Service, connection: Connection, code: str) -> str:
    secret = decrypt(service.settings, connection.client_secret or "")
    try:
        grant = requests.post(
            f"{connection.web_url}/login/oauth/access_token",
            data={"client_id": connection.client_id, "client_secret": secret, "code": code},
            headers={"Accept": "application/json"},
            timeout=TIMEOUT_SECONDS,
            allow_redirects=False,
        ).json()
    except requests.RequestException as error:
        raise Unavailable(f"Could not reach GitHub at {connection.web_url}: {type(error).__name__}") from None
    if "access_token" not in grant:
        raise Unauthenticated(
            f"GitHub refused the sign-in: {grant.get('error_description', 'no reason given')}"
        )
    return str(grant["access_token"])
