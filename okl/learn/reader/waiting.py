"""What waits for a reader."""

from typing import get_args

from sqlalchemy import ColumnElement, Select, exists, select
from sqlalchemy.orm import aliased

from okl.engine.lessons.values import LIVE
from okl.engine.threads.thread import ThreadKind
from okl.learn.reader.tables import ReaderState
from okl.learn.threads.pipeline import LEARN_THREAD
from okl.platform.jobs.queue import BULK
from okl.platform.jobs.tables import Job
from okl.platform.store.session import Db
from okl.records.detectors.changes import TRY_NEW
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.refresh import REFRESH
from okl.records.lessons.tables import BY_THE_READER, Lesson, Source
from okl.records.reviews.tables import Pull

MOST_FAILURES = 3
IS_THREAD = Source.kind.in_(get_args(ThreadKind))
_READ = aliased(Source)


def unread_threads(given_up: bool = False) -> Select[Source]:
    """Those of merged pull requests, and live ones of open pull requests. The rest would be briefed to nobody."""
    wanted = (Pull.state == "merged") | ((Pull.state == "open") & Source.live)
    failed = Source.read_failures >= MOST_FAILURES
    return (
        select(Source)
        .join(Pull, ON_ITS_PULL)
        .where(Source.unread, IS_THREAD, wanted, failed if given_up else ~failed)
    )


def is_tidiable() -> ColumnElement[bool]:
    """It is in use, or is a minor point from a merged pull request that waits for a repeat."""
    was_read = exists().where(_READ.lesson_id == Lesson.id, _READ.worded_by.in_(BY_THE_READER))
    return (Lesson.state.in_(LIVE) | Lesson.void) & (Lesson.seen > 0) & was_read


def untidy_lessons() -> Select[Lesson]:
    return select(Lesson).where(Lesson.seen != Lesson.tidied_seen, is_tidiable())


def is_being_read(db: Db, repo_id: int) -> bool:
    """A reader is at work on its threads, and more are to come."""
    state, unread = db.get(ReaderState, repo_id), unread_threads().where(Source.repo_id == repo_id)
    is_at_work = state is not None and state.task == "read" and state.leased_until > db.now
    # The oldest are those of closed pull requests, which reading has passed over.
    return is_at_work and db.scalar(unread.order_by(Source.created_at.desc()).limit(1)) is not None


def history_is_arriving(db: Db, repo_id: int) -> bool:
    """Threads are read whole and in time order, so reading waits until a replay or a backfill is through."""
    its_own = (Job.key == str(repo_id)) | Job.key.startswith(f"{repo_id}:")
    bringing = (Job.name == "inbox.handle") | (
        its_own & ((Job.lane == "github") | (Job.name == LEARN_THREAD))
    )
    bulk = (Job.priority == BULK) & bringing
    # The next question may show how the reader's last patterns fared.
    awaited = (Job.name == REFRESH) | (its_own & (Job.name == TRY_NEW))
    pending = select(Job.id).where(Job.run_at.is_not(None), ~Job.timer, bulk | awaited)
    return db.scalar(pending.limit(1)) is not None
