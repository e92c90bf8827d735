"""Create and revoke tokens. For admins."""

from contextlib import suppress

from app.dashboard.replies import Reply, done, page
from app.dashboard.request import PageRequest, get, post
from app.request_types import NewTokenRequest
from okl.base.errors import Invalid, Unavailable
from okl.base.times import MINUTE
from okl.platform.store.encryption import decrypt, encrypt
from okl.records.access.principal import visible_repos
from okl.records.access.tokens import issue_token, list_tokens, revoke_token
from okl.records.repos.registry import repo_named

_TIME_TO_COPY = 10 * MINUTE


@get("/tokens")
def show(request: PageRequest) -> Reply:
    with request.service.read() as db:
        repos = [repo.name for repo in visible_repos(db, request.visitor.acting)]
        return page(request, "tokens", tokens=list_tokens(db), repos=repos, new=_new_token(request))


@post("/tokens")
def issue(request: PageRequest) -> Reply:
    repos = request.texts("repos")
    if repos and "everywhere" in request.sent:
        raise Invalid("Either pick repositories or tick “Every repository”, not both.")
    everywhere = "everywhere" in request.sent or (request.text("role") == "admin" and not repos)
    asked = request.read(NewTokenRequest, repos=None if everywhere else repos)
    with request.service.write() as db:
        if unknown := [name for name in repos if repo_named(db, name) is None]:
            raise Invalid(f"okl knows no repository named {unknown[0]}. Pick from the list.")
        secret = issue_token(db, asked.name, asked.role, asked.repos)
    # okl keeps only a hash, so the browser holds the secret for a while: a reload must not lose it.
    sealed = encrypt(request.service.settings, f"{request.csrf_token} {asked.name} {secret}")
    return done(request, to="/tokens", cookies=[request.cookie("new-token", sealed, _TIME_TO_COPY)])


@post("/tokens/copied")
def put_away(request: PageRequest) -> Reply:
    return done(request, to="/tokens", cookies=[request.cookie("new-token", "", 0)])


@post("/tokens/revoke")
def revoke(request: PageRequest) -> Reply:
    with request.service.write() as db:
        revoke_token(db, name := request.text("name"))
    return done(request, f"Revoked {name}, and ended its sessions.")


def _new_token(request: PageRequest) -> tuple[str, str] | None:
    """Its name and secret, for the session that made it alone."""
    with suppress(Unavailable, ValueError):
        session, name, secret = decrypt(request.service.settings, request.recall("new-token")).split()
        if session == request.csrf_token:
            return name, secret
    return None
