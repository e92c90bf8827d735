"""The service's state, and the caller's own rights."""

from importlib.metadata import version

from litestar import get
from msgspec import Struct

from app.request import OklRequest
from okl.admin.status import Status, status_of
from okl.records.access.principal import visible_repos


class Caller(Struct):
    name: str
    role: str
    repos: list[str] | None


class About(Struct):
    version: str


@get("/status", sync_to_thread=True)
def status(request: OklRequest) -> Status:
    """`pending` is 0 once all that was received is processed and searchable. `workers` counts live ones."""
    with request.service.read() as db:
        return status_of(db, request.user)


@get("/whoami", sync_to_thread=True)
def whoami(request: OklRequest) -> Caller:
    """The token's name, role and repositories. `repos` is null for all of them."""
    user = request.user
    with request.service.read() as db:
        repos = None if user.repo_ids is None else [repo.name for repo in visible_repos(db, user)]
    return Caller(user.name, user.role, repos)


@get("/about", sync_to_thread=True)
def about() -> About:
    """The server's version."""
    return About(version("okl"))
