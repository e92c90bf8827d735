"""What makes lessons change state by themselves: merges, reverts and the passing of time."""

from sqlalchemy import bindparam, select

from okl.base.times import DAY, HOUR
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import batch_job, every
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.lessons.evidence import AGAINST, FOR
from okl.records.lessons.history import Cause
from okl.records.lessons.refresh import REFRESH, refresh_lesson, refresh_soon
from okl.records.lessons.sharing import set_shared
from okl.records.lessons.signals import remove_signals
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.records.repos.registry import RepoTransferred, lock_repo
from okl.records.repos.trust import TrustChanged, standing_of
from okl.records.reviews.pulls import PullChanged
from okl.records.reviews.tables import Comment

_EXPIRED_AT_ONCE = 200
_TAUGHT = select(Lesson).where(
    Lesson.id.in_(select(Source.lesson_id).filter_by(repo_id=bindparam("repo"), pr=bindparam("pr")))
)


def follow_pull(db: Db, event: PullChanged) -> None:
    if event.state_changed:
        for lesson in db.scalars(_TAUGHT, {"repo": event.repo.id, "pr": event.pull.number}).all():
            refresh_soon(db, lesson)


@batch_job(REFRESH, size=10)
def refresh_later(service: Service, keys: list[str]) -> None:
    wanted = select(Lesson).where(Lesson.id.in_([int(key) for key in keys])).order_by(Lesson.id)
    with service.read() as db:
        repo_ids = set(db.scalars(wanted.with_only_columns(Lesson.repo_id)))
    for repo_id in repo_ids:
        with service.write() as db:
            lock_repo(db, repo_id)
            for lesson in db.scalars(wanted.where(Lesson.repo_id == repo_id)).all():
                refresh_lesson(db, lesson)


def withdraw_their_backing(db: Db, event: TrustChanged) -> None:
    """Someone who is no longer trusted endorses nothing, and their thumbs stop counting."""
    theirs = select(Signal.key).where(Signal.repo_id == event.repo.id, Signal.person == event.login)
    if not (keys := db.scalars(theirs.where(Signal.kind.in_((*FOR, *AGAINST, "accept")))).all()):
        return
    said = select(Comment).where(Comment.repo_id == event.repo.id, Comment.author == event.login)
    latest = db.scalar(said.order_by(Comment.created_at.desc()).limit(1))
    if latest and standing_of(db, event.repo, latest.person) == "stranger":
        remove_signals(db, event.repo.id, keys, Cause(f"{event.login} is no longer trusted."))


def stop_sharing(db: Db, event: RepoTransferred) -> None:
    """The new owner's admin has not agreed to share anything, and the old one no longer may."""
    shared = select(Lesson).where(Lesson.repo_id == event.repo.id, Lesson.shared_with.is_not(None))
    for lesson in db.scalars(shared).all():
        set_shared(db, lesson, False, "okl")


@every(HOUR, "lessons.expire")
def expire_idle_candidates(service: Service) -> None:
    with service.read() as db:
        cutoff = db.now - db.settings.thresholds.candidate_idle_days * DAY
        idle = select(Lesson.id, Lesson.repo_id).where(
            Lesson.state == "candidate", Lesson.active_at <= cutoff
        )
        found = db.execute(idle.limit(_EXPIRED_AT_ONCE)).all()
    for lesson_id, repo_id in found:
        with service.write() as db:
            lock_repo(db, repo_id)
            refresh_lesson(db, lesson := db.get_one(Lesson, lesson_id))
            if lesson.state == "candidate":
                lesson.active_at = db.now  # a maintainer's word keeps it, so look no more for a while
            if len(found) == _EXPIRED_AT_ONCE:
                enqueue(db, "lessons.expire", at=db.now)
