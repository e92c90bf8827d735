"""Start, check and end sessions. Each function that starts one returns the secret for its cookie."""

import secrets
from dataclasses import dataclass

from sqlalchemy import delete, func, select

from okl.admin.github.sign_in import SignedIn, can_sign_in
from okl.admin.sessions.tables import BrowserSession, SignInLink
from okl.base.errors import Forbidden, Unauthenticated
from okl.base.times import DAY, HOUR, MINUTE
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, Role
from okl.records.access.tokens import ADMIN, authenticate, digest_of, holder_of, is_admin_token
from okl.records.repos.tables import Permission

LINK_PATH = "/sign-in/link"
LINK_MINUTES = 15
TOKEN_SESSION = 14 * DAY
# GitHub is asked about a person's permissions only at sign-in, which takes one click.
GITHUB_SESSION = HOUR


@dataclass(frozen=True)
class Visitor:
    """Someone from GitHub may read more repositories than they may curate. A token is the same in both."""

    reading: Principal
    acting: Principal

    @property
    def name(self) -> str:
        return self.reading.name

    @property
    def is_admin(self) -> bool:
        return self.acting.has("admin")

    def principal(self, role: Role) -> Principal:
        return self.reading if role == "reader" else self.acting

    def curates(self, repo_id: int) -> bool:
        return self.acting.has("maintainer") and self.acting.reaches(repo_id)


def sign_in_with_token(db: Db, token: str) -> str:
    return _start(db, TOKEN_SESSION, token_digest=_checked_digest(db, token))


def sign_in_with_github(db: Db, person: SignedIn) -> str:
    if not person.readable:
        raise Forbidden(f"{person.login} has access to none of the repositories that okl follows.")
    rights = {"readable": sorted(person.readable), "writable": sorted(person.writable)}
    return _start(db, GITHUB_SESSION, login=person.login, **rights)


def issue_link(db: Db, token: str) -> str:
    """A path that signs one browser in with the token's rights."""
    code, expires_at = secrets.token_urlsafe(32), db.now + LINK_MINUTES * MINUTE
    db.add(SignInLink(digest=digest_of(code), expires_at=expires_at, token_digest=_checked_digest(db, token)))
    return f"{LINK_PATH}?code={code}"


def sign_in_with_link(db: Db, code: str) -> str:
    unused = delete(SignInLink).where(SignInLink.digest == digest_of(code), SignInLink.expires_at > db.now)
    if (token_digest := db.connection().scalar(unused.returning(SignInLink.token_digest))) is None:
        raise Unauthenticated("This link was used already, or has expired. `okl dashboard` prints another.")
    _holder(db, token_digest)
    return _start(db, TOKEN_SESSION, token_digest=token_digest)


def visitor_of(db: Db, secret: str) -> Visitor:
    session = db.get(BrowserSession, digest_of(secret))
    if session and session.expires_at > db.now:
        if session.token_digest:
            holder = _holder(db, session.token_digest)
            return Visitor(holder, holder)
        if session.login and can_sign_in(db):
            return _from_github(db, session, session.login)
    raise Unauthenticated("You are not signed in, or your session has ended.")


def sign_out(db: Db, secret: str) -> None:
    db.execute(delete(BrowserSession).where(BrowserSession.digest == digest_of(secret)))


def _start(db: Db, lasting: float, **columns: object) -> str:
    secret = secrets.token_urlsafe(32)
    db.add(BrowserSession(digest=digest_of(secret), expires_at=db.now + lasting, **columns))
    return secret


def _from_github(db: Db, session: BrowserSession, login: str) -> Visitor:
    """Write access ends as soon as okl hears that it was taken away."""
    writable = frozenset(session.writable or ())
    lost = select(Permission.repo_id).where(
        Permission.repo_id.in_(writable),
        func.lower(Permission.login) == login,
        ~Permission.can_write,
        Permission.checked_at > session.expires_at - GITHUB_SESSION,
    )
    return Visitor(
        Principal(login, "reader", frozenset(session.readable or ())),
        Principal(login, "maintainer", writable - set(db.scalars(lost))),
    )


def _checked_digest(db: Db, token: str) -> str:
    if authenticate(db, token).is_agent:
        raise Forbidden(
            "An agent's token cannot sign in: the dashboard shows words that nobody has endorsed."
        )
    return _admin_digest(db) if is_admin_token(db.settings, token) else digest_of(token)


def _holder(db: Db, token_digest: str) -> Principal:
    return ADMIN if token_digest == _admin_digest(db) else holder_of(db.get_bind().engine, token_digest)


def _admin_digest(db: Db) -> str:
    """A person may have chosen the admin token, so a copy of the database must not help to guess it."""
    return digest_of(db.settings.encryption_key + db.settings.admin_token)
