"""Take back one change from a lesson's history."""

from sqlalchemy import select

from okl.base.errors import Conflict, NotFound
from okl.engine.lessons.ids import lesson_number
from okl.engine.lessons.values import LIVE
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.lessons.curation import MergeUndone, move_sources, record_action, set_wording
from okl.records.lessons.history import OKL, Cause
from okl.records.lessons.links import set_dismissed, suspect
from okl.records.lessons.signals import remove_signals
from okl.records.lessons.tables import HistoryEntry, Lesson, Signal

UNDOABLE = ("state", "text", "sources")


def undo(db: Db, lesson: Lesson, actor: str, change_id: int | None = None) -> None:
    """Without `change_id`, the latest change that is not an undoing itself."""
    change = _change(db, lesson, change_id)
    cause = Cause(f"Undid change {change.id}.", actor)
    if change.action == "text":
        _restore_words(db, lesson, change, cause)
    elif change.action == "sources":
        origin = db.get_one(Lesson, lesson_number(change.before["lesson"]))
        move_sources(db, change.after["sources"], lesson, origin, cause)
    elif not change.signal_key:
        _overrule(db, lesson, change, actor)
    if change.signal_key:
        _take_back(db, lesson, change.signal_key, cause)
    change.undone = True


def _change(db: Db, lesson: Lesson, change_id: int | None) -> HistoryEntry:
    changes = select(HistoryEntry).where(HistoryEntry.lesson_id == lesson.id).order_by(HistoryEntry.id.desc())
    if change_id is None:
        open_to_undo = changes.where(
            HistoryEntry.action.in_(UNDOABLE), ~HistoryEntry.undone, ~HistoryEntry.cause.like("Undid %")
        )
        if change := db.scalar(open_to_undo.limit(1)):
            return change
        raise Conflict(f"{lesson.label} has no change to undo. To be rid of it, disable or retire it.")
    if (change := db.scalar(changes.where(HistoryEntry.id == change_id))) is None:
        raise NotFound(f"{lesson.label} has no change {change_id}.")
    if change.undone or change.action not in UNDOABLE:
        raise Conflict(f"Change {change_id} {'is undone already' if change.undone else 'cannot be undone'}.")
    return change


def _restore_words(db: Db, lesson: Lesson, change: HistoryEntry, cause: Cause) -> None:
    """A field whose only edit is undone goes back to learning. Undoing learning's own change is an edit."""
    set_wording(db, lesson, change.before, cause)
    if change.actor != OKL and not lesson.shared_with:
        edits = select(HistoryEntry.after).where(
            HistoryEntry.lesson_id == lesson.id, HistoryEntry.action == "text", ~HistoryEntry.undone
        )
        earlier = db.scalars(edits.where(HistoryEntry.id < change.id, HistoryEntry.actor != OKL))
        freed = set(change.before).difference(*earlier)
        lesson.edited = [name for name in lesson.edited if name not in freed]


def _take_back(db: Db, lesson: Lesson, key: str, cause: Cause) -> None:
    """A word goes together with all that it did: a merge's moved sources, an approval's endorsement."""
    word = db.scalar(select(Signal).where(Signal.repo_id == lesson.repo_id, Signal.key == key))
    if word is None:
        return
    keys = [key]
    if word.kind == "approve":
        keys.append(f"endorse:{lesson.lead_source_id}:{word.person}")
    remove_signals(db, lesson.repo_id, keys, cause)
    if lesson_id := word.value.partition(" by ")[2]:
        moved = select(HistoryEntry).where(
            HistoryEntry.lesson_id == lesson_number(lesson_id), HistoryEntry.signal_key == key
        )
        if (merge := db.scalar(moved)) and not merge.undone:
            merge.undone, into = True, db.get_one(Lesson, merge.lesson_id)
            if into is not lesson:
                move_sources(db, merge.after["sources"], into, lesson, cause)
            emit(db, MergeUndone(db.get_one(Lesson, word.lesson_id), into))
        elif merge is None and word.person == OKL:  # or the next tidying would retire it again
            later = db.get_one(Lesson, lesson_number(lesson_id))
            suspect(db, lesson.id, later.id, "conflict")
            set_dismissed(db, lesson, later, "conflict")


def _overrule(db: Db, lesson: Lesson, change: HistoryEntry, actor: str) -> None:
    """The counts would only make the same change again, so undoing it takes a maintainer's word."""
    earlier = change.before["state"]
    if earlier in LIVE and not lesson.released:
        raise Conflict(
            f"{lesson.label} has no merged, trusted source left. To keep its point, record it anew."
        )
    if change.after["state"] == "disabled":
        record_action(db, lesson, "enable", actor)
    else:
        record_action(db, lesson, "hold", actor, value=earlier)
