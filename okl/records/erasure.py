"""Who was erased. GitHub still has what they said and did, so okl must not read it back in."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import select

from okl.platform.store.session import Db
from okl.records.repos.tables import ErasedPerson, Repo


@dataclass(frozen=True)
class PersonErased:
    """Sent once per repository, for features whose own tables name people."""

    repo: Repo
    login: str  # in lower case


def note_erased(db: Db, login: str) -> None:
    db.merge(ErasedPerson(login_digest=name_digest(login), at=db.now))


def erasure_times(db: Db) -> dict[str, float]:
    if ErasedPerson not in db.memo:
        db.memo[ErasedPerson] = dict(db.execute(select(ErasedPerson.login_digest, ErasedPerson.at)).all())
    times: dict[str, float] = db.memo[ErasedPerson]
    return times


def was_erased(db: Db, user: dict[str, str] | None, created_at: float) -> bool:
    """What a person says after their erasure is new, and is learned from as usual."""
    times = erasure_times(db)
    return bool(user and times and created_at <= times.get(name_digest(user["login"]), -1))


def name_digest(name: str) -> str:
    return hashlib.sha256(name.lower().encode()).hexdigest()
