"""How much a reader has read, and how much waits."""

from collections.abc import Collection

from msgspec import Struct
from sqlalchemy import select

from okl.learn.checkup.waiting import unchecked_lessons
from okl.learn.reader.tables import ReaderState
from okl.learn.reader.waiting import IS_THREAD, MOST_FAILURES, unread_threads, untidy_lessons
from okl.platform.store.session import Db, count_rows
from okl.providers.settings import describe, has_model, model_settings
from okl.records.detectors.queries import undrafted_lessons
from okl.records.lessons.tables import Lesson, Source


class ReaderProgress(Struct, kw_only=True):
    """`reader` is the server's own. `given_up` threads had three unusable answers; `okl learn` tries them again."""

    reader: str | None
    read: int
    unread: int
    untidy: int
    unchecked: int
    undrafted: int
    given_up: int
    calls: int
    tokens: int
    problem: str | None


def reader_progress(db: Db, repo_id: int) -> ReaderProgress:
    state = db.get(ReaderState, repo_id)
    return ReaderProgress(
        reader=describe(model_settings()) if has_model() else None,
        read=count_rows(db, select(Source).where(Source.repo_id == repo_id, IS_THREAD, ~Source.unread)),
        unread=count_rows(db, unread_threads().where(Source.repo_id == repo_id)),
        untidy=count_rows(db, untidy_lessons().where(Lesson.repo_id == repo_id)),
        unchecked=count_rows(db, unchecked_lessons().where(Lesson.repo_id == repo_id)),
        undrafted=count_rows(db, undrafted_lessons().where(Lesson.repo_id == repo_id)),
        given_up=count_rows(db, unread_threads(given_up=True).where(Source.repo_id == repo_id)),
        calls=state.calls if state else 0,
        tokens=state.tokens if state else 0,
        problem=state.problem if state else None,
    )


def waiting_for_own_reader(db: Db, repo_ids: Collection[int] | None) -> int:
    """Threads and lessons, in these repositories or in all. 0 on a server with no reader."""
    if not has_model():
        return 0
    threads, lessons = unread_threads(), [untidy_lessons(), unchecked_lessons(), undrafted_lessons()]
    if repo_ids is not None:
        threads = threads.where(Source.repo_id.in_(repo_ids))
        lessons = [each.where(Lesson.repo_id.in_(repo_ids)) for each in lessons]
    return count_rows(db, threads) + sum(count_rows(db, each) for each in lessons)


def retry_given_up(db: Db, repo_id: int) -> None:
    for source in db.scalars(unread_threads(given_up=True).where(Source.repo_id == repo_id)).all():
        source.read_failures = MOST_FAILURES - 1
