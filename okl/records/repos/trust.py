"""Who may teach. Lessons end up in agents' prompts, so every doubt counts against."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import bindparam, select

from okl.base.errors import Invalid
from okl.base.times import MINUTE
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.repos.tables import Permission, Repo, TrustedReviewer

# A maintainer has write access. A reviewer is on the repository's list. Unknown waits for GitHub's answer.
Standing = Literal["maintainer", "reviewer", "stranger", "unknown"]
Origin = Literal["person", "file"]
TRUSTED: tuple[Standing, ...] = ("maintainer", "reviewer")
GHOST = "ghost"
FRESH_FOR_COMMANDS = 10 * MINUTE
WRITERS = ("OWNER", "MEMBER", "COLLABORATOR")
_ACCESS = select(
    select(Permission.can_write)
    .filter_by(repo_id=bindparam("repo"), user_id=bindparam("user"))
    .scalar_subquery(),
    select(TrustedReviewer).filter_by(repo_id=bindparam("repo"), login=bindparam("login")).exists(),
)


class Person(NamedTuple):
    login: str
    id: int
    is_bot: bool = False
    association: str = "NONE"


@dataclass(frozen=True)
class TrustChanged:
    repo: Repo
    login: str  # in lower case


def standing_of(db: Db, repo: Repo, person: Person) -> Standing:
    if person.is_bot or person.login == GHOST:
        return "stranger"
    key = (Permission, repo.id, person)
    if key not in db.memo:
        db.memo[key] = _look_up(db, repo, person)
    standing: Standing = db.memo[key]
    return standing


def _look_up(db: Db, repo: Repo, person: Person) -> Standing:
    with db.reading_only(Permission, TrustedReviewer):
        who = {"repo": repo.id, "user": person.id, "login": person.login.lower()}
        can_write, is_listed = db.connection().execute(_ACCESS, who).one()
    if can_write is None and repo.connected:
        return "unknown"
    if person.association in WRITERS if can_write is None else can_write:
        return "maintainer"
    return "reviewer" if is_listed else "stranger"


def fresh_enough_to_command(db: Db, repo: Repo, person: Person, at: float) -> bool:
    """Someone who has lost write access must not command on the strength of an old answer."""
    permission = db.get(Permission, (repo.id, person.id)) if repo.connected else None
    return permission is None or permission.checked_at >= min(at, db.now) - FRESH_FOR_COMMANDS


def set_permission(db: Db, repo: Repo, person: Person, can_write: bool) -> None:
    known = db.get(Permission, (repo.id, person.id))
    changed = known is None or known.can_write != can_write
    db.merge(
        Permission(
            repo_id=repo.id, user_id=person.id, login=person.login, can_write=can_write, checked_at=db.now
        )
    )
    if changed:
        _announce(db, repo, person.login.lower())


def trusted_reviewers(db: Db, repo: Repo, origin: Origin | None = None) -> set[str]:
    listed = select(TrustedReviewer.login).where(TrustedReviewer.repo_id == repo.id)
    return set(db.scalars(listed.where(TrustedReviewer.origin == origin) if origin else listed))


def checked_login(typed: str) -> str:
    login = typed.strip().removeprefix("@").lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,38}", login):
        raise Invalid(f"{login[:60]!r} is not a person's GitHub login. Bots cannot be trusted.")
    return login


def set_trusted(db: Db, repo: Repo, login: str, trusted: bool, origin: Origin = "person") -> None:
    login = checked_login(login)
    entry = db.get(TrustedReviewer, (repo.id, login, origin))
    if trusted == (entry is not None):
        return
    if entry:
        db.delete(entry)
    else:
        db.add(TrustedReviewer(repo_id=repo.id, login=login, origin=origin))
    _announce(db, repo, login)


def replace_listed_in_file(db: Db, repo: Repo, logins: Iterable[str]) -> None:
    listed = set(map(checked_login, logins))
    for login in listed ^ trusted_reviewers(db, repo, "file"):
        set_trusted(db, repo, login, login in listed, "file")


def _announce(db: Db, repo: Repo, login: str) -> None:
    for key in [key for key in db.memo if isinstance(key, tuple) and key[0] is Permission]:
        del db.memo[key]
    emit(db, TrustChanged(repo, login))
