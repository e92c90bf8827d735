"""The lessons that a question lists."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, select

from okl.engine.lessons.validation import revision_of
from okl.engine.reader.shortlist import shortlist
from okl.platform.store.session import Db, chunks
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Lesson, Source
from okl.records.reviews.tables import Pull

LINES_PER_THREAD, FEWEST_LINES = 6, 120
# Only so many of the most repeated, and as many of the newest, are compared, which bounds the ranking.
_CANDIDATES = 1500
_COMPARED = Lesson.id, Lesson.recorded_by, Lesson.seen, Lesson.title, Lesson.body, Lesson.example
# An unmerged thread never rewords a lesson that others see.
_MERGED = (
    select(Source)
    .join(Pull, ON_ITS_PULL)
    .where(Pull.state == "merged", Source.trusted, ~Source.withdrawn)
    .order_by(Source.created_at, Source.key)
)


def listed_lessons(
    db: Db, repo_id: int, which: ColumnElement[bool], queries: Sequence[str], room: int
) -> list[Lesson]:
    """The most repeated first. `which` may refer to the lead Source and its Pull. Ids play no part in the order."""
    lessons = (
        with_leads(select(Lesson), repo_id).where(which).limit(_CANDIDATES).with_only_columns(*_COMPARED)
    )
    newest = Source.created_at.desc().nulls_first(), Lesson.id.desc()
    found = {each.id: each for each in db.execute(lessons.order_by(Lesson.seen.desc(), *newest))}
    if len(found) == _CANDIDATES:
        found |= {each.id: each for each in db.execute(lessons.order_by(*newest))}
    ordered = sorted(
        found.values(), key=lambda each: (each.recorded_by is None, -each.seen, each.title, each.id)
    )
    ids = [ordered[position].id for position in shortlist(list(map(text_of, ordered)), queries, room)]
    listed = {each.id: each for each in db.scalars(select(Lesson).where(Lesson.id.in_(ids)))}
    return [listed[each] for each in ids]


def with_leads(lessons: Select[Lesson], repo_id: int) -> Select[Lesson]:
    return (
        lessons.outerjoin(Source, Source.id == Lesson.lead_source_id)
        .outerjoin(Pull, ON_ITS_PULL)
        .where(Lesson.repo_id == repo_id, Lesson.kind != "ci")
    )


def text_of(lesson: Lesson | Row[*tuple[Any, ...]]) -> str:
    example = lesson.example or {}
    return "\n".join(
        [lesson.title, lesson.body[:300], (example.get("before") or "")[:200], example.get("after") or ""]
    )


def digest_of(lesson: Lesson) -> str:
    """An answer about a lesson is dropped if this has changed since the question."""
    return f"{lesson.state} {lesson.seen} {revision_of(lesson.draft)}"


def last_pulls(db: Db, lessons: Sequence[Lesson]) -> dict[int | None, int | None]:
    """By lesson, the pull request of its latest merged source."""
    its = _MERGED.where(Source.lesson_id.in_([each.id for each in lessons]))
    return dict(db.execute(its.with_only_columns(Source.lesson_id, Source.pr)).all())


def merged_sources(db: Db, lessons: Sequence[Lesson]) -> defaultdict[int | None, list[Source]]:
    """By lesson, oldest first."""
    found = defaultdict(list)
    for some in chunks([each.id for each in lessons]):
        for source in db.scalars(_MERGED.where(Source.lesson_id.in_(some))):
            found[source.lesson_id].append(source)
    return found
