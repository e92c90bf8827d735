"""Every change of a lesson is kept with its cause."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import func, select

from okl.platform.store.session import Db
from okl.records.lessons.tables import HistoryEntry, Lesson

# The actor of whatever learning does by itself.
OKL = "okl"
UNDOABLE = ("state", "text", "sources")
# How the cause of every entry that an undoing made begins.
UNDID = "Undid "
REWORDING_UNDONE = f"{UNDID}okl's rewording."
# The part of a merge or a split that keeps words which a person stands behind.
KEPT_WORDS = "+words"
# In `before`, where a person set or removed a pattern: the whole detector as it was, or None.
EARLIER_DETECTOR = "detector"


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


def decision_key() -> str:
    return f"word:{secrets.token_hex(8)}"


@contextmanager
def one_decision(db: Db, lesson: Lesson) -> Iterator[str]:
    """Ties together all that a decision causes, so that it is undone as a whole.

    Yields its key. The key of a signal or an entry that is part of it is this one, a "+" and a name.
    """
    key, latest = decision_key(), latest_entry(db)
    yield key
    for entry in entries_after(db, lesson.repo_id, latest):
        entry.signal_key = entry.signal_key or key


def decision_of(entry: HistoryEntry) -> str:
    """Empty for a change that learning made."""
    return (entry.signal_key or "").partition("+")[0]


def latest_entry(db: Db) -> int:
    return db.scalar(select(func.max(HistoryEntry.id))) or 0


def entries_after(db: Db, repo_id: int, entry_id: int) -> Sequence[HistoryEntry]:
    may_be_undone = HistoryEntry.action.in_(UNDOABLE) | HistoryEntry.signal_key.is_not(None)
    later = select(HistoryEntry).where(HistoryEntry.id > entry_id, may_be_undone)
    return db.scalars(later.join(Lesson).where(Lesson.repo_id == repo_id).order_by(HistoryEntry.id)).all()


def history_of(db: Db, lesson: Lesson) -> Sequence[HistoryEntry]:
    """Newest first."""
    its = select(HistoryEntry).where(HistoryEntry.lesson_id == lesson.id)
    return db.scalars(its.order_by(HistoryEntry.id.desc())).all()


def is_undoable(entry: HistoryEntry) -> bool:
    may_be = entry.action in UNDOABLE or EARLIER_DETECTOR in entry.before
    return may_be and not entry.undone and not entry.cause.startswith(UNDID)


def is_standing_edit(entry: HistoryEntry) -> bool:
    """It set words that learning leaves alone."""
    is_a_persons = entry.actor != OKL or (entry.signal_key or "").endswith(KEPT_WORDS)
    return entry.action == "text" and is_a_persons and (is_undoable(entry) or entry.cause == REWORDING_UNDONE)
