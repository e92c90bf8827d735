"""Every change of a lesson is kept with its cause."""

from typing import Any, NamedTuple

from okl.platform.store.session import Db
from okl.records.lessons.tables import HistoryEntry, Lesson

# The actor of whatever learning does by itself.
OKL = "okl"


class Cause(NamedTuple):
    text: str = ""
    actor: str = OKL
    signal_key: str | None = None


def log_change(
    db: Db, lesson: Lesson, action: str, cause: Cause, before: dict[str, Any], after: dict[str, Any]
) -> None:
    db.add(
        HistoryEntry(
            lesson_id=lesson.id,
            at=db.now,
            actor=cause.actor,
            action=action,
            cause=cause.text,
            before=before,
            after=after,
            signal_key=cause.signal_key,
        )
    )
