"""The lessons that a question lists."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from okl.engine.reader.shortlist import shortlist
from okl.platform.store.session import Db
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Lesson, Source
from okl.records.reviews.tables import Pull

LINES_PER_THREAD, FEWEST_LINES = 6, 120
# Only so many of the most repeated, and as many of the newest, are compared. That keeps the cost linear.
_CANDIDATES = 1500


def listed_lessons(
    db: Db, repo_id: int, which: ColumnElement[bool], queries: Sequence[str], room: int
) -> list[Lesson]:
    """The most repeated first. `which` may refer to the lead Source and its Pull. Ids play no part in the order."""
    lessons = (
        select(Lesson)
        .outerjoin(Source, Source.id == Lesson.lead_source_id)
        .outerjoin(Pull, ON_ITS_PULL)
        .where(Lesson.repo_id == repo_id, Lesson.kind != "ci", which)
        .limit(_CANDIDATES)
    )
    newest = Source.created_at.desc().nulls_first(), Lesson.id.desc()
    found = set(db.scalars(lessons.order_by(Lesson.seen.desc(), *newest)))
    if len(found) == _CANDIDATES:
        found.update(db.scalars(lessons.order_by(*newest)))
    ordered = sorted(found, key=lambda each: (each.recorded_by is None, -each.seen, each.title, each.id))
    return [ordered[position] for position in shortlist(list(map(text_of, ordered)), queries, room)]


def text_of(lesson: Lesson) -> str:
    example = lesson.example or {}
    return "\n".join(
        [lesson.title, lesson.body[:300], (example.get("before") or "")[:200], example.get("after") or ""]
    )
