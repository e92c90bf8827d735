"""Issue, list and revoke tokens. For admins."""

from typing import Annotated

from litestar import delete, get, post
from litestar.params import FromPath, JSONBody
from msgspec import Meta, Struct

from app.request import OklRequest
from okl.access.principal import Role
from okl.access.tokens import TokenView, issue_token, list_tokens, revoke_token
from okl.repos.registry import Name


class NewToken(Struct):
    name: str
    role: Role
    # Required, so that nobody gets a token for every repository by leaving it out. Null means all.
    repos: Annotated[list[Name], Meta(max_length=5000)] | None


class Issued(Struct):
    name: str
    token: str


@post("/tokens", sync_to_thread=True)
def issue(request: OklRequest, data: JSONBody[NewToken]) -> Issued:
    """The token is shown this once. `repos` of null covers every repository."""
    request.user.require("admin")
    with request.service.write() as db:
        return Issued(data.name, issue_token(db, data.name, data.role, data.repos))


@get("/tokens", sync_to_thread=True)
def list_all(request: OklRequest) -> list[TokenView]:
    request.user.require("admin")
    with request.service.read() as db:
        return list_tokens(db)


@delete("/tokens/{name:str}", sync_to_thread=True)
def revoke(request: OklRequest, name: FromPath[str]) -> None:
    request.user.require("admin")
    with request.service.write() as db:
        revoke_token(db, name)


routes = [issue, list_all, revoke]
