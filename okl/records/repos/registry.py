"""Find, create, rename and lock repositories."""

import re
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct
from sqlalchemy import bindparam, delete, select

from okl.base.errors import Invalid
from okl.base.fields import NAME_PATTERN, GitHubId, Name, web_address
from okl.base.text.sanitise import clean_code
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.repos.tables import ErasedRepo, Repo, RepoName, name_digest

_NAMED = select(Repo).join(RepoName).where(RepoName.name == bindparam("name"))
# One that GitHub had not mentioned yet is known by its name alone.
_ERASED = select(ErasedRepo.name_digest).where(
    (ErasedRepo.github_id == bindparam("id"))
    | (ErasedRepo.github_id.is_(None) & (ErasedRepo.name_digest == bindparam("digest")))
)


class Described(Struct):
    """A repository as GitHub's payloads describe it."""

    id: GitHubId
    full_name: Name
    private: bool = True
    html_url: str = ""
    default_branch: str | None = None
    updated_at: datetime | None = None


@dataclass(frozen=True)
class RepoTransferred:
    repo: Repo


def repo_named(db: Db, name: str) -> Repo | None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise Invalid(f"A repository is named owner/name, not {name[:80]!r}.")
    return db.scalar(_NAMED, {"name": name.lower()})


def ensure_repo(db: Db, name: str) -> Repo:
    """For a repository that an admin names, perhaps before GitHub has mentioned it."""
    if (repo := repo_named(db, name)) is None:
        db.lock_name(name.lower())
        repo = repo_named(db, name) or readmit(db, name) or _create(db, name)
    return lock_repo(db, repo.id)


def is_erased(db: Db, github_id: int, name: str) -> bool:
    """Ask before `note_repo`, unless an admin has named the repository."""
    key = (ErasedRepo, github_id, name)
    if key not in db.memo:
        found = db.connection().scalar(_ERASED, {"id": github_id, "digest": name_digest(name)})
        db.memo[key] = bool(found) and _with_github_id(db, github_id) is None
    return bool(db.memo[key])


def readmit(db: Db, name: str, github_id: int | None = None) -> Repo | None:
    """An admin adds a repository. If it was erased, it comes back empty, and as quiet as it was."""
    erased = db.scalar(select(ErasedRepo).where(ErasedRepo.github_id == github_id)) if github_id else None
    erased = erased or db.get(ErasedRepo, name_digest(name))
    if erased is None or repo_named(db, name):
        return None
    if github_id and erased.github_id not in (None, github_id):  # another repository has taken its name
        return None
    repo = _create(db, name)
    repo.github_id, repo.settings = erased.github_id, erased.settings
    db.delete(erased)
    if erased.github_id is not None:
        db.execute(delete(ErasedRepo).where(ErasedRepo.github_id == erased.github_id))
    return repo


def lock_repo(db: Db, repo_id: int) -> Repo:
    """Call this before reading what you will change. A repository has one writing transaction at a time."""
    if (Repo, repo_id) not in db.memo:
        db.flush()
        lock = {"key_share": True} if db.writing else None
        db.memo[Repo, repo_id] = db.get_one(Repo, repo_id, with_for_update=lock, populate_existing=True)
    repo: Repo = db.memo[Repo, repo_id]
    return repo


def note_repo(db: Db, described: Described, at: float) -> Repo:
    """Take in what a payload from time `at` says of its repository, and lock it."""
    if (Described, described.id) not in db.memo:
        db.memo[Described, described.id] = _with_github_id(db, described.id) or _adopt(db, described)
    repo = lock_repo(db, db.memo[Described, described.id].id)
    if repo.name != described.full_name or not repo.described_at:
        _claim_name(db, repo, described.full_name, at)
    if at >= repo.described_at:
        owner = _owner(described.full_name)
        transferred, repo.owner = repo.owner != owner, owner
        repo.name, repo.described_at, repo.private = described.full_name, at, described.private
        repo.url = web_address(described.html_url) or repo.url
        repo.default_branch = clean_code(described.default_branch or repo.default_branch)
        if transferred:
            emit(db, RepoTransferred(repo))
    return repo


def _with_github_id(db: Db, github_id: int) -> Repo | None:
    return db.scalar(select(Repo).where(Repo.github_id == github_id))


def _adopt(db: Db, described: Described) -> Repo:
    db.lock_name(described.full_name.lower())
    if repo := _with_github_id(db, described.id):
        return repo
    repo = repo_named(db, described.full_name)
    if repo is None or repo.github_id is not None:
        repo = _create(db, described.full_name)
    repo.github_id = described.id
    return repo


def _create(db: Db, name: str) -> Repo:
    db.add(repo := Repo(name=name, owner=_owner(name)))
    db.flush()
    _claim_name(db, repo, name, 0)
    return repo


def _claim_name(db: Db, repo: Repo, name: str, at: float) -> None:
    claim = db.upsert(RepoName).values(name=name.lower(), repo_id=repo.id, seen_at=at)
    newer = RepoName.seen_at < at
    values = {"repo_id": repo.id, "seen_at": at}
    db.execute(claim.on_conflict_do_update(index_elements=["name"], set_=values, where=newer))


def _owner(name: str) -> str:
    return name.partition("/")[0].lower()
