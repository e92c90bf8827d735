"""GitHub still has what an erased person said and did, so okl must not read it back in."""

import hashlib

from sqlalchemy import delete, select

from okl.platform.store.session import Db
from okl.records.erasure import PersonErased
from okl.records.repos.tables import Repo
from okl.remote.github.tables import ErasedPerson, Post, Thumb


def erase_person(db: Db, event: PersonErased) -> None:
    repo_id, login = event.repo.id, event.login
    db.merge(ErasedPerson(repo_id=repo_id, login_digest=_digest(login), at=db.now))
    db.execute(delete(Thumb).where(Thumb.repo_id == repo_id, Thumb.login == login))
    for entry in db.scalars(
        select(Post).where(Post.repo_id == repo_id, Post.body.contains(login, autoescape=True))
    ):
        entry.body = entry.posted_body = entry.marker  # only our copy; equal texts send nothing


def was_erased(db: Db, repo: Repo, user: dict[str, str] | None, created_at: float) -> bool:
    if (ErasedPerson, repo.id) not in db.memo:
        erased = select(ErasedPerson.login_digest, ErasedPerson.at).where(ErasedPerson.repo_id == repo.id)
        db.memo[ErasedPerson, repo.id] = dict(db.execute(erased).all())
    times: dict[str, float] = db.memo[ErasedPerson, repo.id]
    return bool(user and times and created_at <= times.get(_digest(user["login"]), -1))


def _digest(login: str) -> str:
    return hashlib.sha256(login.lower().encode()).hexdigest()
