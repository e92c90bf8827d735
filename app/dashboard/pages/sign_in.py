"""Sign in with a token, a one-time link or GitHub, and sign out."""

import hmac
import secrets
from urllib.parse import quote, unquote

from app.dashboard.replies import Reply, done, own_path, page
from app.dashboard.request import NO_SESSION, PageRequest, get, post
from okl.admin.github.sign_in import can_sign_in, finish_sign_in, sign_in_url
from okl.admin.sessions import signing_in
from okl.admin.sessions.signing_in import LINK_PATH, TOKEN_SESSION
from okl.base.errors import Unauthenticated
from okl.base.times import MINUTE
from okl.remote.github.manifest import SIGN_IN_CALLBACK

# Anyone may send these forms, so they are kept small.
_LARGEST_FORM = 16_384


@get("/sign-in", opt=NO_SESSION)
def form(request: PageRequest) -> Reply:
    with request.service.read() as db:
        return page(request, "sign_in", github=can_sign_in(db), code=None)


@get(LINK_PATH, opt=NO_SESSION)
def link_form(request: PageRequest) -> Reply:
    """Opening a link does not use it up, because chat programs open links to preview them."""
    return page(request, "sign_in", github=False, code=request.text("code"))


@post("/sign-in", opt=NO_SESSION, request_max_body_size=_LARGEST_FORM)
def with_token(request: PageRequest) -> Reply:
    with request.service.write() as db:
        secret = signing_in.sign_in_with_token(db, request.text("token").strip())
    return _enter(request, secret, request.text("next"))


@post(LINK_PATH, opt=NO_SESSION, request_max_body_size=_LARGEST_FORM)
def with_link(request: PageRequest) -> Reply:
    with request.service.write() as db:
        secret = signing_in.sign_in_with_link(db, request.text("code"))
    return _enter(request, secret, "/")


@get("/sign-in/github", opt=NO_SESSION)
def to_github(request: PageRequest) -> Reply:
    state = secrets.token_urlsafe(32)
    with request.service.read() as db:
        url = sign_in_url(db, request.site, state)
    kept = f"{state}.{quote(own_path(request.text('next')), safe='')}"
    return done(request, to=url, cookies=[request.cookie("github", kept, 10 * MINUTE)])


@get(SIGN_IN_CALLBACK, opt=NO_SESSION)
def from_github(request: PageRequest) -> Reply:
    state, _, wanted = request.recall("github").partition(".")
    if not state or not hmac.compare_digest(state.encode(), request.text("state").encode()):
        raise Unauthenticated("This sign-in was not started in this browser, or took too long.")
    if not request.text("code"):
        raise Unauthenticated("The sign-in was cancelled on GitHub.")
    person = finish_sign_in(request.service, request.text("code"))
    with request.service.write() as db:
        secret = signing_in.sign_in_with_github(db, person)
    return _enter(request, secret, unquote(wanted))


@post("/sign-out")
def sign_out(request: PageRequest) -> Reply:
    with request.service.write() as db:
        signing_in.sign_out(db, request.recall("session"))
    return done(request, to="/sign-in", cookies=[request.cookie("session", "", 0)])


def _enter(request: PageRequest, secret: str, wanted: str) -> Reply:
    forgotten = [request.cookie(name, "", 0) for name in ("github", "notice")]
    cookies = [request.cookie("session", secret, TOKEN_SESSION), *forgotten]
    return done(request, to=own_path(wanted), cookies=cookies)
