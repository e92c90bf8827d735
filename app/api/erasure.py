"""Erase a repository or a person. For admins."""

from litestar import post
from litestar.params import JSONBody
from msgspec import Struct

from app.request import OklRequest
from app.request_types import RepoRequest
from okl.admin.erasure.person import erase_person
from okl.admin.erasure.repo import erase_repo
from okl.records.access.principal import require_repo


class PersonToErase(Struct):
    login: str


class Erased(Struct):
    comments: int


@post("/erase/repo", status_code=204, sync_to_thread=True)
def repository(request: OklRequest, data: JSONBody[RepoRequest]) -> None:
    """All that okl holds of it. It stays out until an admin adds it. This cannot be undone."""
    with request.service.read() as db:
        repo = require_repo(db, request.user, data.repo, "admin")
    erase_repo(request.service, repo.id)


@post("/erase/person", status_code=200, sync_to_thread=True)
def person(request: OklRequest, data: JSONBody[PersonToErase]) -> Erased:
    """Their comments, the lessons in their words, and their name. This cannot be undone."""
    request.user.require("admin")
    return Erased(erase_person(request.service, data.login))
