"""Add and remove facts for or against a lesson. The caller has checked that the person is trusted.

The policy weighs `thumb_up`, `endorse`, `thumb_down`, `objection` and the maintainers' words. On a source,
`accept` and `reject` overrule the chooser. Any other kind is shown.
All but complaints keep a candidate from expiring.
"""

from collections.abc import Collection

from sqlalchemy import select

from okl.base.text.sanitise import clean_prose
from okl.platform.store.session import Db
from okl.records.lessons.evidence import ACTIONS, AGAINST
from okl.records.lessons.history import Cause
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.sources import source_changed
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.records.repos.registry import lock_repo

# On a source: a person had to correct an agent that had been briefed on the lesson.
BRIEFING_FAILED = "briefing_failed"
_LONGEST_NOTE = 2000
_COMPLAINTS = (*AGAINST, "reported_irrelevant", "reported_wrong")


def set_signal(
    db: Db,
    about: Lesson | Source,
    key: str,
    kind: str,
    person: str = "",
    *,
    at: float | None = None,
    value: str = "",
    note: str = "",
) -> None:
    """`key` names the fact within the repository, so that setting it twice counts once."""
    lock_repo(db, about.repo_id)
    signal = db.scalar(select(Signal).where(Signal.repo_id == about.repo_id, Signal.key == key))
    note = clean_prose(note[:_LONGEST_NOTE])
    if signal and (signal.kind, signal.value, signal.note) == (kind, value, note) and at in (None, signal.at):
        return
    signal = signal or Signal(repo_id=about.repo_id, key=key)
    signal.lesson_id, signal.source_id = (about.id, None) if isinstance(about, Lesson) else (None, about.id)
    signal.kind, signal.person, signal.value, signal.note = kind, person, value, note
    signal.at = db.now if at is None else at
    db.add(signal)
    lesson_id = about.id if isinstance(about, Lesson) else about.lesson_id
    if lesson_id and kind not in _COMPLAINTS:
        db.get_one(Lesson, lesson_id).active_at = db.now
    _reconsider(db, about, Cause("", person, key) if kind in ACTIONS else None)


def remove_signals(db: Db, repo_id: int, keys: Collection[str], cause: Cause | None = None) -> None:
    lock_repo(db, repo_id)
    for signal in db.scalars(select(Signal).where(Signal.repo_id == repo_id, Signal.key.in_(keys))).all():
        db.delete(signal)
        about = (
            db.get_one(Lesson, signal.lesson_id) if signal.lesson_id else db.get_one(Source, signal.source_id)
        )
        _reconsider(db, about, cause)


def _reconsider(db: Db, about: Lesson | Source, cause: Cause | None) -> None:
    if isinstance(about, Lesson):
        refresh_lesson(db, about, cause)
    else:
        source_changed(db, about, cause)
