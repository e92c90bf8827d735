"""Read review summaries. GitHub lists them only by pull request, so each costs a request."""

from collections.abc import Sequence

from sqlalchemy import select

from okl.base.errors import NotFound
from okl.learn.github.feed import Feed
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.registry import job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment, Pull
from okl.remote.github.connection import link_of
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import Backfill

SUMMARIES, PAST_SUMMARIES = "github.summaries", "github.past_summaries"
# After a long absence, the rest wait behind live work and leave its share of the quota alone.
_MOST_AT_ONCE = 100
# A tenth of an hour's quota.
MOST_IN_A_BACKFILL = 500


def read_summaries_of(db: Db, repo: Repo, numbers: Sequence[int]) -> None:
    """`numbers` has the most recently active last."""
    for age, number in enumerate(reversed(numbers)):
        enqueue(db, SUMMARIES, f"{repo.id}:{number}", priority=None if age < _MOST_AT_ONCE else BULK)


@job(PAST_SUMMARIES)
def choose_past_reviews(service: Service, repo_id: str) -> None:
    """The latest merged pull requests that a person reviewed. It takes its turn after the backfill's deliveries."""
    with service.write() as db:
        if (backfill := db.get(Backfill, int(repo_id))) is None:
            return
        reviewed = select(Comment.id).where(
            Comment.repo_id == Pull.repo_id,
            Comment.pr == Pull.number,
            Comment.kind == "review_comment",
            Comment.author != Pull.author,
            ~Comment.author_is_bot,
        )
        repo = lock_repo(db, backfill.repo_id)
        merged = select(Pull.number).filter_by(repo_id=repo.id, state="merged")
        wanted = merged.where(Pull.revision >= backfill.since, reviewed.exists())
        numbers = db.scalars(wanted.order_by(Pull.merged_at.desc()).limit(MOST_IN_A_BACKFILL)).all()
        backfill.requests += len(numbers)
        read_summaries_of(db, repo, numbers)


@repo_job(SUMMARIES)
def read_summaries(context: RepoContext, number: str) -> None:
    try:
        listed = list(context.client.each(f"/pulls/{number}/reviews"))
    except NotFound:
        return
    with context.write() as (db, repo):
        if link := link_of(db, repo.id):
            Feed(db, repo, link).reviews(int(number), listed)
