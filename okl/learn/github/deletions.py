"""Notice deleted comments without a webhook. No listing shows one, so okl asks for those that it misses."""

from sqlalchemy import select

from okl.base.errors import NotFound
from okl.base.times import DAY
from okl.engine.lessons.values import LIVE
from okl.learn.github.feed import AREAS, Feed, Listed
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.registry import every
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment
from okl.remote.github.connection import link_of
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import FollowedRepo

CONFIRM = "github.confirm_deletion"
_DAYS_FOR_ALL_SOURCES = 7


def look_for_missing(db: Db, repo: Repo, kind: str, listed: list[Listed], start: float, end: float) -> None:
    """`listed` are all the comments that GitHub has as last changed from `start` until before `end`."""
    stored = select(Comment.github_id).filter_by(repo_id=repo.id, kind=kind, deleted=False)
    expected = set(db.scalars(stored.where(Comment.revision >= start, Comment.revision < end)))
    for comment_id in expected - {comment["id"] for comment in listed}:
        enqueue(db, CONFIRM, f"{repo.id}:{kind}:{comment_id}")


@every(DAY, "github.confirm_sources")
def confirm_sources(service: Service) -> None:
    """Where no webhook would tell, each comment behind a lesson in use is asked for once a week."""
    with service.write() as db:
        today = Source.id % _DAYS_FOR_ALL_SOURCES == int(db.now // DAY) % _DAYS_FOR_ALL_SOURCES
        sources = (
            select(Source.repo_id, Source.kind, Source.comment_id)
            .join(Lesson, Lesson.id == Source.lesson_id)
            .join(FollowedRepo, FollowedRepo.repo_id == Source.repo_id)
            .where(today, Source.kind.in_(AREAS), ~Source.withdrawn, ~FollowedRepo.webhooks)
            .where(Source.comment_id.is_not(None), Lesson.state.in_(LIVE))
        )
        for repo_id, kind, comment_id in db.execute(sources).all():
            enqueue(db, CONFIRM, f"{repo_id}:{kind}:{comment_id}", priority=BULK)


@repo_job(CONFIRM)
def confirm_deletion(context: RepoContext, subject: str) -> None:
    kind, comment_id = subject.split(":")
    if not is_deleted(context, kind, int(comment_id)):
        return
    with context.write() as (db, repo):
        stored = select(Comment).filter_by(repo_id=repo.id, kind=kind, github_id=int(comment_id))
        if (comment := db.scalar(stored)) and (link := link_of(db, repo.id)):
            Feed(db, repo, link).deletion(comment)


def is_deleted(context: RepoContext, kind: str, comment_id: int) -> bool:
    """A deletion is final, and a listing can lag behind or shift while it is read."""
    area = f"/{AREAS[kind]}/comments"
    # A token that has lost its access gets a 404 for everything, so the listing must still answer.
    return not _exists(context, f"{area}/{comment_id}") and _exists(context, area, per_page=1)


def _exists(context: RepoContext, path: str, **query: int) -> bool:
    try:
        context.client.get(path, **query)
    except NotFound:
        return False
    return True
