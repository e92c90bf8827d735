"""Issue, list and revoke tokens. For admins."""

from litestar import delete, get, post
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from app.request import OklRequest
from app.request_types import NewTokenRequest
from okl.records.access.tokens import TokenView, issue_token, list_tokens, revoke_token


class Issued(Struct):
    name: str
    token: str


@post("/tokens", sync_to_thread=True)
def issue(request: OklRequest, data: JSONBody[NewTokenRequest]) -> Issued:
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
