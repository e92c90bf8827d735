"""Page through a repository's lessons, and count them."""

from collections.abc import Collection

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select

from okl.base.errors import Invalid
from okl.engine.lessons.values import LIVE, Kind, State
from okl.platform.store.session import Db
from okl.records.lessons.tables import Lesson, Source
from okl.records.lessons.views import LessonView, views_of
from okl.records.reviews.people import bots_among

WAITING = (Lesson.state == "quarantined") & ~Lesson.trusted


class LessonFilter(Struct, frozen=True, kw_only=True):
    states: Collection[State] = ()
    kind: Kind | None = None
    pr: int | None = None
    waiting: bool = False  # for a trusted person
    trusted: bool = False


class LessonPage(Struct):
    items: list[LessonView]
    next_cursor: str | None
    notice: str | None = None


class WaitingAuthor(Struct):
    login: str
    lessons: int
    is_bot: bool


def in_use(repo_id: int) -> ColumnElement[bool]:
    return (Lesson.repo_id == repo_id) & Lesson.state.in_(LIVE) & ~Lesson.void


def list_lessons(
    db: Db, repo_id: int, only: LessonFilter, cursor: str | None = None, limit: int = 200
) -> LessonPage:
    """Newest first."""
    lessons = select(Lesson).where(*conditions(repo_id, only)).order_by(Lesson.id.desc()).limit(limit + 1)
    found = db.scalars(lessons.where(Lesson.id < cursor_number(cursor)) if cursor else lessons).all()
    return LessonPage(views_of(db, found[:limit]), str(found[limit - 1].id) if len(found) > limit else None)


def conditions(repo_id: int, only: LessonFilter) -> list[ColumnElement[bool]]:
    found = [Lesson.repo_id == repo_id, ~Lesson.void]
    if only.states:
        found.append(Lesson.state.in_(only.states))
    if only.trusted:
        found.append(Lesson.trusted.is_(True))
    if only.kind:
        found.append(Lesson.kind == only.kind)
    if only.pr is not None:
        found.append(
            Lesson.id.in_(select(Source.lesson_id).where(Source.repo_id == repo_id, Source.pr == only.pr))
        )
    return [*found, WAITING] if only.waiting else found


def cursor_number(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 18):
        raise Invalid("That cursor did not come from `next_cursor`.")
    return int(cursor)


def state_counts(db: Db, repo_id: int) -> dict[str, int]:
    counts = select(Lesson.state, func.count()).where(Lesson.repo_id == repo_id, ~Lesson.void)
    return dict(db.execute(counts.group_by(Lesson.state)).all())


def waiting_authors(db: Db, repo_id: int) -> list[WaitingAuthor]:
    """Whose lessons wait for a trusted person, the most first."""
    rows = db.execute(
        select(Source.author, func.count())
        .join(Lesson, Lesson.lead_source_id == Source.id)
        .where(Lesson.repo_id == repo_id, WAITING)
        .group_by(Source.author)
        .order_by(func.count().desc(), Source.author)
    ).all()
    bots = bots_among(db, repo_id, (login for login, _ in rows))
    return [WaitingAuthor(login, count, login in bots) for login, count in rows]
