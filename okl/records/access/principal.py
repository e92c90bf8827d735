"""Who is asking, and which repositories and lessons they may reach."""

from dataclasses import dataclass
from typing import Literal, get_args

from sqlalchemy import select

from okl.base.errors import Forbidden, NotFound
from okl.engine.lessons.ids import lesson_number
from okl.engine.lessons.values import LIVE
from okl.platform.store.session import Db
from okl.records.lessons.tables import Lesson
from okl.records.repos.registry import ensure_repo, lock_repo, repo_named
from okl.records.repos.tables import Repo

# Each role may do all that the ones before it may.
Role = Literal["reader", "agent", "maintainer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True)
class Principal:
    name: str
    role: Role
    # None means every repository.
    repo_ids: frozenset[int] | None = None

    @property
    def is_agent(self) -> bool:
        """What an agent reads goes into its prompt, so it reads no words that wait for an endorsement."""
        return self.role == "agent"

    def has(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: Role) -> None:
        if not self.has(role):
            raise Forbidden(f"This needs the {role} role, and your token has the {self.role} role.")

    def reaches(self, repo_id: int) -> bool:
        return self.repo_ids is None or repo_id in self.repo_ids


def find_repo(db: Db, principal: Principal, name: str, role: Role = "reader") -> Repo | None:
    """Locked, in a writing session. Only those who reach every repository learn that a name is unknown."""
    principal.require(role)
    repo = repo_named(db, name)
    if principal.repo_ids is not None and (repo is None or not principal.reaches(repo.id)):
        raise Forbidden(f"Your token does not cover {name}.")
    return lock_repo(db, repo.id) if repo and db.writing else repo


def require_repo(db: Db, principal: Principal, name: str, role: Role = "reader") -> Repo:
    if (repo := find_repo(db, principal, name, role)) is None:
        raise NotFound(unknown_repo(name))
    return repo


def repo_to_fill(db: Db, principal: Principal, name: str) -> Repo:
    """For recording or importing lessons. An admin may name a repository that okl has not heard of."""
    return (
        ensure_repo(db, name) if principal.has("admin") else require_repo(db, principal, name, "maintainer")
    )


def unknown_repo(name: str) -> str:
    return f"okl has not heard of {name} yet. Check the name, or run `okl learn` in its checkout."


def visible_repos(db: Db, principal: Principal) -> list[Repo]:
    repos = select(Repo).order_by(Repo.name)
    return list(
        db.scalars(repos if principal.repo_ids is None else repos.where(Repo.id.in_(principal.repo_ids)))
    )


def require_lesson(db: Db, principal: Principal, lesson_id: str, role: Role = "reader") -> Lesson:
    """Its repository is locked, in a writing session. A shared lesson can be read across its organisation."""
    principal.require(role)
    lesson = db.get(Lesson, lesson_number(lesson_id))
    if lesson and principal.reaches(lesson.repo_id):
        if db.writing:
            lock_repo(db, lesson.repo_id)
            db.refresh(lesson)
        return lesson
    if lesson and lesson.state in LIVE and _in_organisation(db, principal, lesson.shared_with):
        if role in ("reader", "agent"):
            return lesson
        raise Forbidden(f"{lesson.label} is shared from another repository, whose maintainers look after it.")
    raise NotFound(f"There is no lesson {lesson_id}.")


def _in_organisation(db: Db, principal: Principal, owner: str | None) -> bool:
    members = select(Repo.id).where(Repo.owner == owner, Repo.id.in_(principal.repo_ids or ()))
    return owner is not None and db.scalar(members.limit(1)) is not None
