"""Issue, check, list and revoke tokens."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import Engine, Text, bindparam, cast, select

from okl.base.errors import Conflict, Invalid, NotFound, Unauthenticated
from okl.base.times import moment
from okl.platform.settings import Settings
from okl.platform.store.lookup import Lookup
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, Role
from okl.records.access.tables import Token
from okl.records.repos.registry import ensure_repo
from okl.records.repos.tables import Repo

ADMIN = Principal("admin", "admin")
_HOLDER = Lookup(
    select(Token.name, Token.role, cast(Token.repo_ids, Text)).where(Token.digest == bindparam("key"))
)


class TokenView(Struct):
    name: str
    role: str
    repos: list[str] | None
    created_at: datetime


def digest_of(secret: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def is_admin_token(settings: Settings, secret: str) -> bool:
    return hmac.compare_digest(secret.encode(), settings.admin_token.encode())


def authenticate(db: Db, secret: str) -> Principal:
    return (
        ADMIN if is_admin_token(db.settings, secret) else holder_of(db.get_bind().engine, digest_of(secret))
    )


def holder_of(engine: Engine, digest: str) -> Principal:
    """Never remembered, so that a revoked token fails at once in every process."""
    if (token := _HOLDER.row(engine, digest)) is None:
        raise Unauthenticated("This token is not valid here. It may have been revoked.")
    name, role, repo_ids = token[0], token[1], msgspec.json.decode(token[2] or "null")
    return Principal(name, role, None if repo_ids is None else frozenset(repo_ids))


def issue_token(db: Db, name: str, role: Role, repos: Sequence[str] | None) -> str:
    """Returns the token itself, which is never available again. `repos` of None means all."""
    _check_name(name)
    if role == "admin" and repos is not None:
        raise Invalid("An admin token covers every repository. For fewer, use the maintainer role.")
    if repos is not None and not repos:
        raise Invalid("Name at least one repository for the token.")
    db.lock_name(f"token {name}")
    if name == ADMIN.name or db.scalar(select(Token.id).where(Token.name == name)):
        raise Conflict(f"There is already a token named {name}.")
    repo_ids = None if repos is None else sorted({ensure_repo(db, repo).id for repo in sorted(repos)})
    secret = "okl_" + secrets.token_urlsafe(32)
    db.add(Token(name=name, digest=digest_of(secret), role=role, repo_ids=repo_ids, created_at=db.now))
    return secret


def list_tokens(db: Db) -> list[TokenView]:
    def names(repo_ids: list[int]) -> list[str]:
        return list(db.scalars(select(Repo.name).where(Repo.id.in_(repo_ids)).order_by(Repo.name)))

    return [
        TokenView(t.name, t.role, None if t.repo_ids is None else names(t.repo_ids), moment(t.created_at))
        for t in db.scalars(select(Token).order_by(Token.name))
    ]


def revoke_token(db: Db, name: str) -> None:
    _check_name(name)
    if (token := db.scalar(select(Token).where(Token.name == name))) is None:
        raise NotFound(f"There is no token named {name}.")
    db.delete(token)


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise Invalid("A token's name has up to 64 letters, digits, dots, dashes and @ signs.")
