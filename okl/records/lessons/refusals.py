"""Decisions that would silently overturn another one are refused."""

from sqlalchemy import select

from okl.base.errors import Conflict
from okl.engine.lessons.ids import lesson_label
from okl.platform.store.session import Db
from okl.records.lessons.evidence import ACTIONS, signals_of
from okl.records.lessons.tables import HistoryEntry, Lesson, Signal


def is_merged(db: Db, lesson: Lesson) -> bool:
    if lesson.replaced_by is None:
        return False
    retirements = select(Signal.key).where(Signal.lesson_id == lesson.id, Signal.kind == "retire")
    moves = select(HistoryEntry.id).filter_by(lesson_id=lesson.replaced_by, action="sources", undone=False)
    return db.scalar(moves.where(HistoryEntry.signal_key.in_(retirements)).limit(1)) is not None


def require_not_merged(db: Db, lesson: Lesson) -> None:
    if lesson.replaced_by and is_merged(db, lesson):
        raise Conflict(
            f"{lesson.label} was merged into {lesson_label(lesson.replaced_by)}, which now holds its sources. "
            f"To have {lesson.label} back, undo that merge in its history."
        )


def require_not_dropped(db: Db, lesson: Lesson) -> None:
    """For a decision that was taken from a page which may be stale."""
    actions = [signal.kind for signal in signals_of(db, lesson) if signal.kind in ACTIONS]
    if lesson.state == "retired" or (lesson.state == "disabled" and actions[-1:] == ["disable"]):
        raise Conflict(
            f"{lesson.label} is no longer in use. {lesson.reason} Enable it first, if you disagree."
        )
