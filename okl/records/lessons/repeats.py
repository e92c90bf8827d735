"""The one count of how often a point was raised: once for each merged pull request, by a trusted person."""

from sqlalchemy import ColumnElement, Subquery, bindparam, exists, false, func, select
from sqlalchemy.orm import aliased

from okl.platform.store.session import Db
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Lesson, Source
from okl.records.reviews.tables import Pull

_ITS = aliased(Source)
# Quick to ask of every lesson, and true of all that have a repeat.
MAY_BE_REPEATED = (Lesson.seen > 1) | exists().where(
    _ITS.lesson_id == Lesson.id, _ITS.created_at > Lesson.live_at
)


def mentions(*which: ColumnElement[bool]) -> Subquery:
    """A row for each chosen lesson and pull request: `lesson_id`, `pr`, `at`, `url`, `late` and `repeat`.

    `late` says that the lesson was live by then. A recorded lesson has no first pull request, so a late
    mention is a repeat even if it is the first.
    """
    at = func.min(Source.created_at)
    late = func.coalesce(at > Lesson.live_at, false())
    turn = func.row_number().over(partition_by=Lesson.id, order_by=at)
    return (
        select(Lesson.id.label("lesson_id"), Source.pr, at.label("at"), func.min(Source.url).label("url"))
        .add_columns(late.label("late"), (late | (turn > 1)).label("repeat"))
        .join(Source, Source.lesson_id == Lesson.id)
        .join(Pull, ON_ITS_PULL)
        .where(*which, Source.trusted, ~Source.withdrawn, Pull.state == "merged")
        .group_by(Lesson.id, Source.pr)
        .subquery()
    )


_TIMES_RAISED = select(func.count()).select_from(mentions(Lesson.id == bindparam("lesson")))


def times_raised(db: Db, lesson: Lesson) -> int:
    return db.scalar(_TIMES_RAISED, {"lesson": lesson.id}) or 0
