"""Who was erased. GitHub still has what they said and did, so okl must not read it back in."""

import re
from dataclasses import dataclass

from sqlalchemy import select

from okl.platform.store.session import Db
from okl.records.repos.tables import ErasedPerson, Repo, name_digest

_ERASED = select(ErasedPerson.login_digest, ErasedPerson.at)


@dataclass(frozen=True)
class PersonErased:
    """Sent once per repository, for features whose own tables name people."""

    repo: Repo
    login: str  # in lower case
    lessons: frozenset[int]  # those that held their words or their name


def note_erased(db: Db, login: str, latest: float) -> None:
    """`latest` is the time of their last comment, by GitHub's clock, which may be ahead of ours."""
    earlier = erasure_times(db).get(name_digest(login), 0)
    db.merge(ErasedPerson(login_digest=name_digest(login), at=max(db.now, latest, earlier)))


def erasure_times(db: Db) -> dict[str, float]:
    if ErasedPerson not in db.memo:
        db.memo[ErasedPerson] = dict(db.connection().execute(_ERASED).all())
    times: dict[str, float] = db.memo[ErasedPerson]
    return times


def was_erased(db: Db, user: dict[str, str] | None, created_at: float) -> bool:
    """What a person says after their erasure is new, and is learned from as usual."""
    times = erasure_times(db)
    return bool(user and times and created_at <= times.get(name_digest(user["login"]), -1))


def login_pattern(login: str) -> re.Pattern[str]:
    """Also within a branch's name, such as `ana-patch-1` or `fix_ana`."""
    return re.compile(rf"(?<![a-z0-9]){re.escape(login)}(?![a-z0-9])", re.IGNORECASE)
