"""The connection to GitHub, and backfills."""

from litestar import get, post
from litestar.params import FromQuery, JSONBody

from app.request import OklRequest
from app.request_types import (
    AddRepoRequest,
    BackfillRequest,
    ConnectAppRequest,
    ConnectTokenRequest,
    RepoRequest,
)
from okl.admin.github import connecting
from okl.admin.github.status import GitHubStatus, github_status
from okl.base.errors import NotFound
from okl.base.times import seconds
from okl.learn.github.backfill import Progress, progress_of, start_backfill
from okl.records.access.principal import require_repo
from okl.remote.github.connection import linked_repo


@get("/github", sync_to_thread=True)
def status(request: OklRequest) -> GitHubStatus:
    """How okl is connected, what is left of its rate limits, and any trouble."""
    return _status(request)


@post("/github/token", status_code=200, sync_to_thread=True)
def connect_token(request: OklRequest, data: JSONBody[ConnectTokenRequest]) -> GitHubStatus:
    """Connect with a personal token."""
    request.user.require("admin")
    connecting.connect_token(request.service, data.url, data.token)
    return _status(request)


@post("/github/app", status_code=200, sync_to_thread=True)
def connect_app(request: OklRequest, data: JSONBody[ConnectAppRequest]) -> GitHubStatus:
    """Connect as an App that exists already."""
    request.user.require("admin")
    secrets = (data.private_key, data.webhook_secret, data.client_secret)
    connecting.connect_app(request.service, data.url, data.app_id, *secrets)
    return _status(request)


@post("/github/disconnect", status_code=200, sync_to_thread=True)
def disconnect(request: OklRequest) -> GitHubStatus:
    """Forget the credentials. Lessons stay."""
    request.user.require("admin")
    connecting.disconnect(request.service)
    return _status(request)


@post("/github/add", status_code=200, sync_to_thread=True)
def add_repo(request: OklRequest, data: JSONBody[AddRepoRequest]) -> GitHubStatus:
    """Follow a repository with the personal token, and perhaps add okl's webhook to it."""
    request.user.require("admin")
    connecting.add_repo(request.service, data.repo, webhook=data.webhook)
    return _status(request)


@post("/github/remove", status_code=200, sync_to_thread=True)
def remove_repo(request: OklRequest, data: JSONBody[RepoRequest]) -> GitHubStatus:
    """Stop following a repository with the personal token."""
    with request.service.write() as db:
        connecting.remove_repo(db, require_repo(db, request.user, data.repo, "admin"))
    return _status(request)


@post("/github/sync", status_code=202, sync_to_thread=True)
def sync(request: OklRequest, data: JSONBody[RepoRequest]) -> None:
    """Ask GitHub now what is new in a repository, reactions included."""
    with request.service.write() as db:
        connecting.sync_now(db, linked_repo(db, request.user, data.repo))


@post("/backfill", status_code=202, sync_to_thread=True)
def backfill(request: OklRequest, data: JSONBody[BackfillRequest]) -> None:
    """Learn from past pull requests, or go on with a backfill that is under way."""
    with request.service.write() as db:
        repo = linked_repo(db, request.user, data.repo)
        start_backfill(db, repo, seconds(data.since) if data.since else None)


@get("/backfill", sync_to_thread=True)
def backfill_progress(request: OklRequest, repo: FromQuery[str]) -> Progress:
    """How far the latest backfill has come."""
    with request.service.read() as db:
        if progress := progress_of(db, require_repo(db, request.user, repo)):
            return progress
    raise NotFound(f"No backfill of {repo} has been started.")


def _status(request: OklRequest) -> GitHubStatus:
    with request.service.read() as db:
        return github_status(db, request.user)
