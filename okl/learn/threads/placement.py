"""Decide which lesson a source belongs to: an existing one, a new one, or none yet."""

from sqlalchemy import select

from okl.engine.threads.matching import Point
from okl.learn.threads.neighbours import Neighbour, neighbours_of, store_point, stored_point
from okl.platform.store.session import Db
from okl.records.lessons.evidence import signals_of
from okl.records.lessons.links import suspect
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.sources import attach, new_lesson, weigh_source
from okl.records.lessons.tables import Lesson, Source

_MOST_SUSPECTS = 3


def learn_from(db: Db, source: Source, point: Point | None) -> None:
    """Call with the repository locked, after setting the source's columns. Compute `point` beforehand."""
    weigh_source(db, source)  # so that a new source is written once
    moved = store_point(db, source, point) and source.lesson_id is not None
    place(db, source)
    if moved:  # those that joined for its old point may not share its new one
        others = select(Source).where(Source.lesson_id == source.lesson_id, Source.id != source.id)
        for other in db.scalars(others.where(Source.lesson_id.is_not(None), ~Source.pinned)).all():
            place(db, other)


def place(db: Db, source: Source) -> None:
    weigh_source(db, source)
    point = stored_point(source)
    near = neighbours_of(db, source, point, source.repo_id) if point and not source.withdrawn else []
    same = [neighbour for neighbour in near if neighbour.relation == "same"]
    lesson = _lesson_for(db, source, near, same)
    attach(db, source, lesson)
    if lesson:
        meet_neighbours(db, source, lesson, near)


def meet_neighbours(db: Db, source: Source, lesson: Lesson, near: list[Neighbour]) -> None:
    """Take in the first mentions that were not kept, and suspect the lessons that say much the same."""
    same = [neighbour for neighbour in near if neighbour.relation == "same"]
    earlier = [n for n in same if n.lesson_id is None and not n.pinned and _carries(source, n)]
    for neighbour in earlier:
        db.get_one(Source, neighbour.id).lesson_id = lesson.id
    if earlier:
        refresh_lesson(db, lesson)
    if source.verdict == "keep":
        rivals = [n for n in near if n.lesson_id not in (None, lesson.id) and n.verdict == "keep"]
        for rival in sorted(rivals, key=lambda n: n.relation != "conflict")[:_MOST_SUSPECTS]:
            suspect(
                db, lesson.id, rival.lesson_id or 0, "conflict" if rival.relation == "conflict" else "similar"
            )


def _lesson_for(db: Db, source: Source, near: list[Neighbour], same: list[Neighbour]) -> Lesson | None:
    current = db.get(Lesson, source.lesson_id) if source.lesson_id else None
    if (source.pinned or source.reading) and (current or source.verdict != "keep"):
        return current
    if current and (source.withdrawn or any(n.lesson_id == current.id for n in same)):
        return current
    opposed = {n.lesson_id for n in near if n.relation == "conflict"}
    match = next(
        (n.lesson_id for n in same if n.lesson_id not in {None, *opposed} and _carries(n, source)), None
    )
    if current and current.lead_source_id == source.id and not (match and is_replaceable(db, current)):
        return current
    if match:
        return db.get_one(Lesson, match)
    if source.verdict == "keep" or any(
        n.lesson_id is None and not n.pinned and _carries(n, source) for n in same
    ):
        return new_lesson(db, source.repo_id, source.kind)
    return None


def _carries(one: Source | Neighbour, other: Source | Neighbour) -> bool:
    """Is `one` a good enough reason for `other`, which makes the same point, to be part of a lesson?"""
    return one.verdict == "keep" or (one.verdict == other.verdict == "unsure" and one.pr != other.pr)


def is_replaceable(db: Db, lesson: Lesson) -> bool:
    """Nobody has worked on it, and no other source depends on it."""
    sources = db.scalars(select(Source.id).where(Source.lesson_id == lesson.id).limit(2)).all()
    return len(sources) == 1 and not lesson.edited and not any(s.lesson_id for s in signals_of(db, lesson))
