"""What people have given a lesson, and how much of it a merge can carry over to another."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from okl.platform.store.session import Db
from okl.records.lessons.evidence import signals_of
from okl.records.lessons.history import KEPT_WORDS, OKL, Cause, history_of, is_standing_edit, log_change
from okl.records.lessons.people import has_approved_words
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.tables import WORDING, Lesson

_LEARNED, _APPROVED, _WRITTEN = range(3)
_TEXT = ("title", "body")


class MergePlan(Struct, kw_only=True):
    words: list[str]  # the fields that the survivor takes
    lost: list[str]  # those in which a person's words for the merged lesson go
    overwritten: list[str]  # and those in which the survivor's do
    approver: str | None
    adopted: str  # that approval's value
    ends_sharing: bool


def plan_merge(db: Db, lesson: Lesson, into: Lesson) -> MergePlan:
    """Field by field, written words beat approved ones, which beat learned ones. The survivor wins a tie."""
    is_dropped = lesson.state in ("disabled", "retired")
    given, own = _standing(db, lesson, not is_dropped), _standing(db, into, True)
    words = [name for name in WORDING if given[name] > own[name]]
    differing = [name for name in WORDING if getattr(lesson, name) != getattr(into, name)]
    approvals = [each for each in signals_of(db, lesson) if each.kind == "approve" and each.lesson_id]
    approver = None if is_dropped else approvals[-1].person if approvals else lesson.recorded_by
    is_early = into.released and not lesson.released
    return MergePlan(
        words=words,
        lost=[name for name in differing if name not in words and given[name] > _LEARNED],
        overwritten=[name for name in differing if name in words and own[name] > _LEARNED],
        approver=None if is_early else approver,
        adopted="\n".join(each.value for each in approvals if each.value),
        ends_sharing=lesson.shared_with is not None and into.shared_with is None,
    )


def keep_words(db: Db, lesson: Lesson, into: Lesson, fields: Collection[str], key: str) -> None:
    """Put them out of learning's reach. Each stays under its author's name, by which erasure finds it."""
    edits = [entry for entry in history_of(db, lesson) if is_standing_edit(entry)]
    by_author = defaultdict(list)
    for name in sorted(fields):
        author = next((entry.actor for entry in edits if name in entry.after), lesson.recorded_by or OKL)
        by_author[author].append(name)
    for author, names in by_author.items():
        before, after = ({name: getattr(each, name) for name in names} for each in (into, lesson))
        cause = Cause(f"Kept the {', '.join(names)} of {lesson.label}.", author, key + KEPT_WORDS)
        log_change(db, into, "text", cause, before, after)
        for name, value in after.items():
            setattr(into, name, value)
    if fields:
        into.edited = sorted({*into.edited, *fields})
        refresh_lesson(db, into, reworded=True)


def _standing(db: Db, lesson: Lesson, approval_counts: bool) -> dict[str, int]:
    standing = dict.fromkeys(WORDING, _LEARNED)
    if approval_counts and lesson.released and has_approved_words(db, lesson):
        standing |= dict.fromkeys(_TEXT, _APPROVED)
    if lesson.recorded_by is not None:
        standing |= {name: _WRITTEN for name in WORDING if name in _TEXT or getattr(lesson, name)}
    return standing | dict.fromkeys(lesson.edited, _WRITTEN)
