"""Ask for a check, and for a repository's first ones."""

from sqlalchemy import select

from okl.enforce.checks.tables import CheckedRepo
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.store.session import Db
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull

PULL, GROUP = "checks.pull", "checks.group"


def gets_checks(repo: Repo) -> bool:
    return repo.connected and settings_of(repo).check_runs


def ask(db: Db, repo: Repo, name: str, what: object, priority: int | None = None) -> None:
    if gets_checks(repo):
        enqueue(db, name, f"{repo.id}:{what}", priority=priority)


def begin_checking(db: Db, repo: Repo) -> CheckedRepo:
    """The first time, each open pull request is checked: a required check would hold it up for ever."""
    if (checked := db.get(CheckedRepo, repo.id)) is None:
        db.add(checked := CheckedRepo(repo_id=repo.id, reruns=0))
        for number in db.scalars(
            select(Pull.number).filter_by(repo_id=repo.id, state="open", merged_at=None)
        ):
            ask(db, repo, PULL, number, BULK)
    return checked
