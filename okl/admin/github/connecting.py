"""Connect with an App or a personal token, and choose repositories. Callers have checked for an admin."""

import re
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from sqlalchemy import delete, select, update

from okl.base.errors import Conflict, Forbidden, Invalid, NotFound
from okl.base.fields import web_address
from okl.learn.github.feed import can_push
from okl.learn.github.installations import DISCOVER, REFRESH
from okl.learn.github.links import link_repo, remove_installation, resume, unlink_repo
from okl.learn.github.sync import FAILING, SYNC
from okl.learn.github.watching import WATCH
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.tables import Job
from okl.platform.service import Service
from okl.platform.store.encryption import encrypt
from okl.platform.store.session import Db
from okl.platform.store.tables import SiteValue
from okl.records.repos.registry import lock_repo, readmit, repo_named
from okl.records.repos.settings import speak_as
from okl.records.repos.tables import Repo
from okl.records.reviews.comments import APP_SLUG
from okl.remote.github.addresses import api_url_of, web_url_of
from okl.remote.github.app_auth import AppCredential
from okl.remote.github.client import Credential, GitHubClient
from okl.remote.github.connection import account_client, install_url, link_of, stored_connection
from okl.remote.github.errors import CredentialsRefused
from okl.remote.github.manifest import REPOSITORY_EVENTS, webhook_url
from okl.remote.github.repo_client import RepoClient
from okl.remote.github.tables import PERSONAL, Connection, FollowedRepo, Installation, Watch


def connect_token(service: Service, address: str, token: str) -> None:
    web_url, token = web_url_of(address), token.strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise Invalid("That is not a GitHub token: it is empty, or has spaces or unusual characters in it.")
    owner = _identity(web_url, Credential(token), "/user", "the token")
    _replace(service, Connection(web_url=web_url, name=owner["login"], key=encrypt(service.settings, token)))


def connect_app(
    service: Service,
    address: str,
    app_id: int,
    private_key: str,
    webhook_secret: str | None = None,
    client_secret: str | None = None,
) -> None:
    """Without a webhook secret okl polls, and without a client secret nobody signs in with GitHub."""
    web_url, private_key = web_url_of(address), _checked_key(private_key)
    app = _identity(web_url, AppCredential(app_id, private_key), "/app", "this App id and key")
    store_app(
        service,
        web_url,
        app | {"pem": private_key, "webhook_secret": webhook_secret, "client_secret": client_secret},
    )


def store_app(service: Service, web_url: str, app: dict[str, Any]) -> None:
    """`app` is as GitHub describes one that it has just made from a manifest."""
    columns = {"key": "pem", "client_secret": "client_secret", "webhook_secret": "webhook_secret"}
    given = {column: (app[key] or "").strip() for column, key in columns.items()}
    sealed = {column: encrypt(service.settings, secret) for column, secret in given.items() if secret}
    named = {"name": app["slug"], "app_url": web_address(app["html_url"]), "client_id": app.get("client_id")}
    _replace(service, Connection(web_url=web_url, app_id=app["id"], **named, **sealed))


def disconnect(service: Service) -> None:
    """Forget the credentials. Lessons stay, and okl goes on listening."""
    with service.read() as db:
        installations = db.scalars(select(Installation.id)).all()
    with service.write() as db:
        _forget(db)
    for installation_id in installations:
        remove_installation(service, installation_id)


def add_repo(service: Service, name: str, *, webhook: bool = False) -> None:
    """Follow a repository with the personal token. With `webhook`, GitHub is told to send its events.

    With an App or with no credentials, this only lets an erased repository back in.
    """
    if _readmit_without_token(service, name):
        return
    with service.read() as db:
        known, connection = repo_named(db, name), _personal(db)
        had_webhooks = bool(known and (link := link_of(db, known.id)) and link.webhooks)
    account = account_client(service, connection)
    client = RepoClient(account.api_url, account.credential, name, service.clock)
    try:
        listed = client.get("")
    except NotFound:
        raise NotFound(f"GitHub has no {name}, or {connection.name}'s token does not cover it.") from None
    if webhook:
        client.may_write = service.may_post
        _set_webhook(client, webhook_url(service.settings.public_url), service.settings.webhook_secret)
    writes = can_push(listed)
    with service.write() as db:
        readmit(db, listed["full_name"], listed["id"])
        resume(db, link_repo(db, listed, PERSONAL, webhooks=had_webhooks or webhook, writes=writes))


def _readmit_without_token(service: Service, name: str) -> bool:
    with service.write() as db:
        connection = stored_connection(db)
        if (connection and not connection.app_id) or readmit(db, name) is None:
            return False
        for installation_id in db.scalars(select(Installation.id)):
            enqueue(db, REFRESH, installation_id)
        return True


def remove_repo(db: Db, repo: Repo) -> None:
    _personal(db)
    unlink_repo(db, repo.id)


def sync_now(db: Db, repo: Repo) -> None:
    if link := link_of(db, repo.id):
        link.cursors = link.cursors | {FAILING: {}}
    enqueue(db, SYNC, repo.id)
    for number in db.scalars(select(Watch.pr).where(Watch.repo_id == repo.id)):
        enqueue(db, WATCH, f"{repo.id}:{number}", priority=BULK)


def look_now(db: Db) -> None:
    """Look for new installations, and let the jobs that wait for GitHub try again."""
    enqueue(db, DISCOVER)
    waiting = select(Job.id).where(Job.lane == "github", Job.lease.is_(None), Job.run_at > db.now, ~Job.timer)
    db.execute(update(Job).where(Job.id.in_(waiting.with_for_update(skip_locked=True))).values(run_at=db.now))


def _personal(db: Db) -> Connection:
    if (connection := stored_connection(db)) is None:
        raise Conflict("okl is not connected to GitHub. Run `okl github connect` first.")
    if connection.app_id:
        raise Conflict(f"An App's repositories are chosen on GitHub: {install_url(connection)}")
    return connection


def _identity(web_url: str, credential: Credential, path: str, what: str) -> Any:
    try:
        found = GitHubClient(api_url_of(web_url), credential).get(path)
    except (CredentialsRefused, Forbidden, NotFound):
        raise Invalid(f"GitHub at {web_url} does not accept {what}.") from None
    if not isinstance(found, dict) or not found.keys() & {"login", "slug"}:
        raise Invalid(f"{web_url} does not answer as GitHub does.")
    return found


def _checked_key(text: str) -> str:
    """A key that went through an environment variable often has its line breaks spelled out."""
    text = text.replace("\\n", "\n").strip()
    try:
        if isinstance(load_pem_private_key(text.encode(), None), RSAPrivateKey):
            return text
    except (ValueError, TypeError, UnsupportedAlgorithm):
        pass
    raise Invalid("That is not an App's private key. Give the .pem file that GitHub made, as it is.")


def _replace(service: Service, connection: Connection) -> None:
    """A new key or token keeps the repositories. Another App, or another GitHub, starts afresh."""
    with service.read() as db:
        old = stored_connection(db)
    if old and not connection.app_id and old.name != connection.name:
        _hand_over(service, old.name, connection.name)
    if old and (old.web_url, old.app_id) != (connection.web_url, connection.app_id):
        disconnect(service)
    elif old:
        connection.webhook_secret = connection.webhook_secret or old.webhook_secret
        connection.client_secret = connection.client_secret or old.client_secret
    with service.write() as db:
        _forget(db)
        db.add(connection)
        if connection.app_id:
            db.add(SiteValue(name=APP_SLUG, value=connection.name))
            db.execute(update(FollowedRepo).values(webhooks=connection.webhook_secret is not None))
        else:
            db.merge(Installation(id=PERSONAL, account=connection.name, problem=None))
        look_now(db)


def _hand_over(service: Service, before: str, person: str) -> None:
    with service.read() as db:
        followed = db.scalars(select(FollowedRepo.repo_id)).all()
    for repo_id in followed:
        with service.write() as db:
            speak_as(lock_repo(db, repo_id), person, before)


def _forget(db: Db) -> None:
    db.execute(delete(Connection))
    db.execute(delete(SiteValue).where(SiteValue.name == APP_SLUG))


def _set_webhook(client: RepoClient, url: str, secret: str) -> None:
    hook = {
        "active": True,
        "events": REPOSITORY_EVENTS,
        "config": {"url": url, "content_type": "json", "secret": secret},
    }
    try:
        if known := next((each for each in client.each("/hooks") if each["config"].get("url") == url), None):
            client.patch(f"/hooks/{known['id']}", hook)
        else:
            client.post("/hooks", hook)
    except (Forbidden, NotFound):
        raise Forbidden(
            "Adding a webhook takes an admin's token that may write webhooks. Without one, okl polls."
        ) from None
