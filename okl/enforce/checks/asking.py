"""Ask for a check, and for a repository's first ones."""

from sqlalchemy import select

from okl.enforce.checks.tables import CheckedRepo
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.store.session import Db
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull

PULL, GROUP, REVIEW = "checks.pull", "checks.group", "checks.review"
_REVIEW_DELAY = 10  # seconds


def gets_checks(repo: Repo) -> bool:
    return repo.connected and settings_of(repo).check_runs


def gets_reviews(repo: Repo) -> bool:
    return gets_checks(repo) and settings_of(repo).review


def ask_for_review(db: Db, repo: Repo, number: int) -> None:
    """A timer, so that pushes in quick succession cost one question, and nothing waits for the reader."""
    if gets_reviews(repo):
        enqueue(db, REVIEW, f"{repo.id}:{number}", at=db.now + _REVIEW_DELAY)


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
