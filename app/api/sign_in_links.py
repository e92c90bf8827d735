"""One-time links into the dashboard."""

from litestar import post
from msgspec import Struct

from app.request import OklRequest, bearer_in
from okl.admin.sessions.signing_in import LINK_MINUTES, issue_link


class SignInLink(Struct):
    path: str
    minutes: int


@post("/sign-in-links", sync_to_thread=True)
def issue(request: OklRequest) -> SignInLink:
    """A path on this server that signs one browser in, with the rights of the caller's token."""
    token = bearer_in(request.scope)
    with request.service.write() as db:
        return SignInLink(issue_link(db, token), LINK_MINUTES)
