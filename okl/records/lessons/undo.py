"""Take back one change from a lesson's history, with all that belongs to the same decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from okl.base.errors import Conflict, NotFound
from okl.engine.lessons.ids import lesson_label, lesson_number
from okl.engine.lessons.values import LIVE
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.lessons.curation import MergeUndone, reassign, record_action, set_wording
from okl.records.lessons.history import (
    EARLIER_DETECTOR,
    KEPT_WORDS,
    OKL,
    REWORDING_UNDONE,
    UNDID,
    Cause,
    decision_of,
    entries_after,
    history_of,
    is_standing_edit,
    is_undoable,
    latest_entry,
)
from okl.records.lessons.links import set_dismissed, suspect
from okl.records.lessons.refresh import refresh_lesson, rewrite
from okl.records.lessons.refusals import require_not_merged
from okl.records.lessons.signals import remove_signals
from okl.records.lessons.tables import HistoryEntry, Lesson, Signal, Source

_ACTION_NAMES = {"approve": "approval", "disable": "disabling", "enable": "enabling", "retire": "retirement"}


@dataclass(frozen=True)
class DetectorUndone:
    lesson: Lesson
    earlier: dict[str, Any] | None
    cause: Cause


def undo(db: Db, lesson: Lesson, actor: str, change_id: int | None = None) -> None:
    """Without `change_id`, the latest change that is not an undoing itself."""
    change, latest = _change(db, lesson, change_id), latest_entry(db)
    if change.action == "detector":
        _undo_detector(db, lesson, change, actor)
        return
    entries, signals = _decision(db, lesson, change)
    word = next((each for each in signals if each.key == decision_of(change)), None)
    move = next((each for each in entries if each.action == "sources"), None)
    edits = [each for each in entries if is_standing_edit(each)]
    cause = Cause(f"{UNDID}{_name(change, word, move, edits)}.", actor)
    if not (move and word):
        require_not_merged(db, lesson)
    for entry in entries:
        entry.undone = True

    if move:
        _move_back(db, move, actor, is_merge=word is not None)
    for edit in reversed(edits):
        _restore_words(db, edit, cause)
    if not (edits or move or change.signal_key):
        _overrule(db, lesson, change, cause)
    # The word goes last, so that a merged lesson has its sources when it comes back.
    remove_signals(db, lesson.repo_id, [each.key for each in signals if each is not word], cause)
    for lesson_id in sorted({entry.lesson_id for entry in entries} | ({_origin(move)} if move else set())):
        refresh_lesson(db, db.get_one(Lesson, lesson_id), cause)
    if word:
        remove_signals(db, lesson.repo_id, [word.key, *_older_endorsement(lesson, word)], cause)
    if move and word:
        emit(db, MergeUndone(db.get_one(Lesson, _origin(move)), db.get_one(Lesson, move.lesson_id)))
    elif word and word.person == OKL and (successor := word.value.partition(" by ")[2]):
        later = db.get_one(Lesson, lesson_number(successor))  # or the next tidying would retire it again
        suspect(db, lesson.id, later.id, "conflict")
        set_dismissed(db, lesson, later, "conflict")
    for entry in entries_after(db, lesson.repo_id, latest):
        entry.cause = entry.cause if entry.signal_key else cause.text


def _change(db: Db, lesson: Lesson, change_id: int | None) -> HistoryEntry:
    history = history_of(db, lesson)
    if change_id is None:
        if change := next(filter(is_undoable, history), None):
            return change
        raise Conflict(f"{lesson.label} has no change to undo. To be rid of it, disable or retire it.")
    if (change := next((each for each in history if each.id == change_id), None)) is None:
        raise NotFound(f"{lesson.label} has no change {change_id}.")
    if not is_undoable(change):
        why = "is undone already" if change.undone else "cannot be undone"
        raise Conflict(f"That change to {lesson.label} {why}.")
    return change


def _undo_detector(db: Db, lesson: Lesson, change: HistoryEntry, actor: str) -> None:
    require_not_merged(db, lesson)
    if change is not next(
        each for each in history_of(db, lesson) if each.action == "detector" and is_undoable(each)
    ):
        raise Conflict(f"The detector of {lesson.label} has been changed again since. Undo that first.")
    change.undone = True
    emit(
        db,
        DetectorUndone(
            lesson, change.before[EARLIER_DETECTOR], Cause(f"{UNDID}the change of its detector.", actor)
        ),
    )


def _decision(
    db: Db, lesson: Lesson, change: HistoryEntry
) -> tuple[Sequence[HistoryEntry], Sequence[Signal]]:
    if not (key := decision_of(change)):
        return [change], []
    entries = select(HistoryEntry).join(Lesson).where(Lesson.repo_id == lesson.repo_id, ~HistoryEntry.undone)
    signals = select(Signal).where(Signal.repo_id == lesson.repo_id)
    its_entries, its_signals = (
        (column == key) | column.startswith(f"{key}+", autoescape=True)
        for column in (HistoryEntry.signal_key, Signal.key)
    )
    return (
        db.scalars(entries.where(its_entries).order_by(HistoryEntry.id)).all(),
        db.scalars(signals.where(its_signals)).all(),
    )


def _name(
    change: HistoryEntry, word: Signal | None, move: HistoryEntry | None, edits: list[HistoryEntry]
) -> str:
    if move:
        return "the merge" if word else "the split"
    if edits or (change.action == "text" and not word):
        return "the edit" if edits else REWORDING_UNDONE.removeprefix(UNDID).rstrip(".")
    return f"the {_ACTION_NAMES.get(word.kind if word else '', 'change of state')}"


def _origin(move: HistoryEntry) -> int:
    return lesson_number(move.before["lesson"])


def _move_back(db: Db, move: HistoryEntry, actor: str, is_merge: bool) -> None:
    origin, target = db.get_one(Lesson, _origin(move)), db.get_one(Lesson, move.lesson_id)
    require_not_merged(db, target)
    moved = db.scalars(
        select(Source).where(Source.id.in_(move.after["sources"]), Source.kind != "record")
    ).all()
    gone = [each for each in moved if each.lesson_id not in (target.id, origin.id, None)]
    if gone and (len(gone) == len(moved) or any(each.pinned for each in gone)):
        holder = lesson_label(gone[0].lesson_id or 0)
        raise Conflict(f"Sources of {origin.label} have since moved on to {holder}. Undo that first.")
    if not is_merge:
        require_not_merged(db, origin)
        later = [each for each in history_of(db, target) if each.id > move.id and is_undoable(each)]
        if any(each.actor != OKL for each in later):
            raise Conflict(
                f"Someone has worked on {target.label} since. Merge it into {origin.label} instead."
            )
    reassign(db, move.after["sources"], target, origin, actor)
    origin.active_at = db.now
    lead = db.get(Source, move.before.get("lead", 0))
    if lead and lead.lesson_id == origin.id:
        origin.lead_source_id = lead.id
        tidied = move.before.get("tidied")
        if tidied and lead.worded_by == "read" and lead.digest == tidied["digest"]:
            lead.wording, lead.worded_by, origin.tidied_seen = tidied["wording"], "tidy", tidied["seen"]


def _restore_words(db: Db, edit: HistoryEntry, cause: Cause) -> None:
    """A field whose only edit is undone goes back to learning."""
    lesson = db.get_one(Lesson, edit.lesson_id)
    if not (edit.signal_key or "").endswith(KEPT_WORDS):
        _require_not_overwritten(db, lesson, edit)
    others = [each for each in history_of(db, lesson) if is_standing_edit(each)]
    overwritten = {name for each in others if each.id > edit.id for name in each.after}
    if not lesson.shared_with:
        freed = set(edit.after).difference(*(each.after for each in others))
        lesson.edited = [name for name in lesson.edited if name not in freed]
    restored = {name: value for name, value in edit.before.items() if name not in overwritten}
    refresh_lesson(db, lesson, cause, reworded=rewrite(db, lesson, restored, cause))


def _require_not_overwritten(db: Db, lesson: Lesson, change: HistoryEntry) -> None:
    for later in history_of(db, lesson):
        if later.id > change.id and is_standing_edit(later) and (both := later.after.keys() & change.after):
            raise Conflict(
                f"The {min(both)} of {lesson.label} has been edited again since, by {later.actor}. "
                "Undo that edit first."
            )


def _older_endorsement(lesson: Lesson, word: Signal) -> list[str]:
    """In a store of an earlier version, an approval's endorsement has a key of its own."""
    return [f"endorse:{lesson.lead_source_id}:{word.person}"] if word.kind == "approve" else []


def _overrule(db: Db, lesson: Lesson, change: HistoryEntry, cause: Cause) -> None:
    """Learning would only make the same change again, so undoing it takes a maintainer's word."""
    if change.action == "text":
        _require_not_overwritten(db, lesson, change)
        set_wording(db, lesson, change.before, cause)
    elif (earlier := change.before["state"]) in LIVE and not lesson.released:
        raise Conflict(
            f"{lesson.label} has no merged, trusted source left. To keep its point, record it anew."
        )
    elif change.after["state"] == "disabled":
        record_action(db, lesson, "enable", cause.actor)
    else:
        record_action(db, lesson, "hold", cause.actor, value=earlier)
