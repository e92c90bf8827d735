"""How the service is doing, as far as a caller may know."""

from msgspec import Struct
from sqlalchemy import func, select

from okl.learn.reader.progress import ReaderProgress, reader_progress, waiting_for_own_reader
from okl.learn.threads.unsure import count_unsure
from okl.platform.jobs.overview import queue_counts, workers
from okl.platform.store.session import Db
from okl.records.access.principal import Principal
from okl.records.lessons.listing import WaitingAuthor, state_counts, waiting_authors
from okl.records.lessons.reviewers import UntrustedReviewer, main_untrusted_reviewers
from okl.records.repos.settings import RepoSettings, settings_of
from okl.records.repos.tables import Repo
from okl.records.repos.trust import trusted_reviewers


class Status(Struct):
    pending: int
    failed: int
    review_comments: int
    workers: int
    unread: int


class RepoSummary(Struct):
    name: str
    connected: bool
    lessons: dict[str, int]
    unsure: int
    reading: ReaderProgress
    untrusted_reviewers: list[UntrustedReviewer]
    waiting: list[WaitingAuthor]
    trusted_reviewers: list[str]
    settings: RepoSettings


def status_of(db: Db, principal: Principal) -> Status:
    """The queue belongs to no repository, so its two counts are the same for every caller."""
    queue = queue_counts(db)
    comments = select(func.sum(Repo.review_comments))
    if principal.repo_ids is not None:
        comments = comments.where(Repo.id.in_(principal.repo_ids))
    return Status(
        queue.pending,
        queue.failed,
        int(db.scalar(comments) or 0),
        sum(each.alive for each in workers(db)),
        waiting_for_own_reader(db, principal.repo_ids),
    )


def summary_of(db: Db, repo: Repo) -> RepoSummary:
    return RepoSummary(
        name=repo.name,
        connected=repo.connected,
        lessons=state_counts(db, repo.id),
        unsure=count_unsure(db, repo.id),
        reading=reader_progress(db, repo.id),
        untrusted_reviewers=main_untrusted_reviewers(db, repo.id),
        waiting=waiting_authors(db, repo.id),
        trusted_reviewers=sorted(trusted_reviewers(db, repo)),
        settings=settings_of(repo),
    )
