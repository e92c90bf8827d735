"""How far a repository's lessons have come. Every briefing asks afresh, so a change holds from the next one."""

from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Text, bindparam, cast, select

from okl.engine.briefing.model import load_model
from okl.platform.service import Service
from okl.platform.store.lookup import Lookup
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, Role, find_repo
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Organisation, Repo, RepoName

_NAMED = Lookup(
    select(Repo.id, Repo.version, Repo.owner, Organisation.version, cast(Repo.settings, Text))
    .join(RepoName)
    .outerjoin(Organisation, Organisation.name == Repo.owner)
    .where(RepoName.name == bindparam("key"))
)


class RepoVersion(NamedTuple):
    id: int
    own: int
    owner: str
    # Of the lessons that are shared with the owner.
    shared: int
    approved_only: bool

    @property
    def revision(self) -> str:
        which = "-approved" * self.approved_only
        return f'"{self.id}-{self.own}-{self.owner}-{self.shared}-{load_model().version:x}{which}"'


def version_of(db: Db, repo: Repo) -> RepoVersion:
    shared = db.scalar(select(Organisation.version).where(Organisation.name == repo.owner))
    return RepoVersion(repo.id, repo.version, repo.owner, shared or 0, settings_of(repo).approved_only)


def find_version(service: Service, principal: Principal, name: str, role: Role) -> RepoVersion | None:
    """As `find_repo`, which is left to explain whatever is not plainly allowed."""
    row = _NAMED.row(service.engine, name.lower()) if name.isascii() and name.isprintable() else None
    if row and principal.has(role) and principal.reaches(row[0]):
        repo_id, own, owner, shared, settings = row
        chosen: dict[str, Any] = msgspec.json.decode(settings)
        return RepoVersion(repo_id, own, owner, shared or 0, chosen.get("approved_only", False))
    with service.read() as db:
        repo = find_repo(db, principal, name, role)
        return version_of(db, repo) if repo else None
