"""Erase a repository."""

import re

from sqlalchemy import delete, select

from okl.admin.erasure.remains import compact, compact_in_any_case, erase_deliveries
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.access.tables import Token
from okl.records.inbox.tables import Delivery
from okl.records.lessons.sharing import set_shared
from okl.records.lessons.tables import Lesson
from okl.records.repos.registry import lock_repo
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import ErasedRepo, Repo, RepoName, name_digest


def erase_repo(service: Service, repo_id: int) -> None:
    with service.write() as db:
        repo = lock_repo(db, repo_id)
        names = {repo.name.lower(), *db.scalars(select(RepoName.name).where(RepoName.repo_id == repo.id))}
        _keep_out(db, repo, names)
        _delete(db, repo)
        compact_in_any_case(db)
    # An installation's events list its repositories, and belong to none.
    quoted = "|".join(f'"{re.escape(name)}"' for name in names)
    erase_deliveries(service, quoted, Delivery.github_repo_id.is_(None))
    compact(service)


def _keep_out(db: Db, repo: Repo, names: set[str]) -> None:
    settings = settings_of(repo)
    # Only what was forbidden is kept. Leave to post under a person's name has to be given again.
    forbidden: dict[str, object] = {} if settings.check_runs else {"check_runs": False}
    if settings.replies != "all":
        forbidden["replies"] = settings.replies
    for name in names:
        db.merge(ErasedRepo(name_digest=name_digest(name), github_id=repo.github_id, settings=forbidden))


def _delete(db: Db, repo: Repo) -> None:
    """Every other table's rows go with the repository's, through their foreign keys."""
    shared = select(Lesson).where(Lesson.repo_id == repo.id, Lesson.shared_with.is_not(None))
    for lesson in db.scalars(shared).all():
        set_shared(db, lesson, False, "okl")
    for token in db.scalars(select(Token).where(Token.repo_ids.is_not(None))):
        token.repo_ids = [repo_id for repo_id in token.repo_ids or () if repo_id != repo.id]
    db.flush()
    if repo.github_id is not None:
        db.connection().execute(delete(Delivery).where(Delivery.github_repo_id == repo.github_id))
    db.connection().execute(delete(Repo).where(Repo.id == repo.id))
