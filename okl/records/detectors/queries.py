"""The detectors that the gate runs in a repository."""

from typing import cast

from msgspec.structs import replace
from sqlalchemy import Select, or_, select

from okl.engine.gate.values import Detector, Level, fix_of
from okl.engine.lessons.values import LIVE
from okl.platform.store.session import Db
from okl.records.detectors.tables import Drafting, StoredDetector
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo


def current_detectors(db: Db, repo_id: int) -> list[Detector]:
    """Shadow ones included. A draft that accepted code is full of is left out."""
    owner = db.get_one(Repo, repo_id).owner
    lessons = select(Lesson.id).where(Lesson.shared_with == owner)
    rows = db.execute(
        select(StoredDetector, Lesson, Source.url)
        .join(Lesson, Lesson.id == StoredDetector.lesson_id)
        .outerjoin(Source, Source.id == Lesson.lead_source_id)
        .where(or_(StoredDetector.repo_id == repo_id, StoredDetector.lesson_id.in_(lessons)))
        .where(Lesson.state.in_(LIVE) | Lesson.replaced_by.is_not(None), StoredDetector.spec.is_not(None))
        .order_by(Lesson.id)
    )
    return [
        replace(runnable(stored, lesson), url=url or None)
        if lesson.repo_id == repo_id
        else _borrowed(stored, lesson)
        for stored, lesson, url in rows
        if (stored.outcome != "failed" or stored.ordered)
        and (_survivor(db, lesson) if stored.outlives_merge else lesson).state in LIVE
    ]


def undrafted_lessons() -> Select[Lesson]:
    """Those that wait for the reader to write a pattern, or to look at it again. A person's pattern stays."""
    is_open = (
        StoredDetector.origin.not_in(("person", "ci"))
        & StoredDetector.ordered.is_(None)
        & (StoredDetector.level != "block")
    )
    return (
        select(Lesson)
        .outerjoin(Drafting)
        .outerjoin(StoredDetector, StoredDetector.lesson_id == Lesson.id)
        .where(Lesson.state.in_(LIVE), ~Lesson.void, (Lesson.seen > 1) | (Lesson.state == "active"))
        .where((Lesson.seen > 0) | Lesson.example.is_not(None))
        .where(Drafting.lesson_id.is_(None) | (Drafting.seen != Lesson.seen) | (Drafting.rounds > 0))
        .where(StoredDetector.lesson_id.is_(None) | is_open)
    )


def _survivor(db: Db, lesson: Lesson) -> Lesson:
    seen = set()
    while (
        lesson.replaced_by not in seen and lesson.replaced_by and (heir := db.get(Lesson, lesson.replaced_by))
    ):
        seen.add(heir.id)
        lesson = heir
    return lesson


def runnable(stored: StoredDetector, lesson: Lesson) -> Detector:
    """With its lesson's scope and words."""
    detector = stored.detector
    return replace(
        detector,
        id=lesson.id,
        lesson_id=lesson.label,
        level=cast(Level, stored.level),
        paths=detector.paths or tuple(lesson.paths),
        title=lesson.title,
        fix=fix_of(lesson.body, (lesson.example or {}).get("after")),
    )


def _borrowed(stored: StoredDetector, lesson: Lesson) -> Detector:
    """A shared lesson's pattern was never tried on this repository's code, so it does not block here."""
    detector = runnable(stored, lesson)
    return replace(detector, level="warn") if detector.level == "block" else detector
