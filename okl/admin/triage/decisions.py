"""Accept or reject an item of the queue, and take that back. Every step checks the caller's rights."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from okl.admin.triage.queues import QUEUES, QueueName
from okl.base.errors import Conflict, NotFound
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.validation import require_revision
from okl.engine.lessons.values import LIVE
from okl.learn.proposals import review
from okl.learn.proposals.tables import ProposedChange
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, require_lesson
from okl.records.detectors.changes import enforce, require_detector
from okl.records.lessons import curation
from okl.records.lessons.history import decision_of, entries_after, latest_entry
from okl.records.lessons.links import LinkKind, set_dismissed
from okl.records.lessons.refusals import require_not_dropped
from okl.records.lessons.sharing import set_shared
from okl.records.lessons.tables import HistoryEntry, Lesson
from okl.records.lessons.undo import undo

# "release" accepts a proposal without waiting for its branch.
Verdict = Literal["accept", "reject", "release"]


class UndoReceipt(Struct, array_like=True):
    """Enough to undo a decision. It grants nothing, so it may travel through a browser."""

    queue: QueueName
    verdict: Verdict
    key: str
    changes: list[int]


def decide(
    db: Db,
    who: Principal,
    queue: QueueName,
    key: str,
    verdict: Verdict,
    edit: curation.LessonEdit | None = None,
) -> UndoReceipt:
    """`edit` rewords the lesson that is accepted."""
    item = _item(db, who, queue, key)
    latest = latest_entry(db)
    lesson = item.reject() if verdict == "reject" else item.accept(verdict)
    if lesson and edit and verdict != "reject":
        curation.edit(db, lesson, edit, who.name)
    return UndoReceipt(queue, verdict, key, decisions_after(db, lesson, latest) if lesson else [])


def decisions_after(db: Db, lesson: Lesson, entry_id: int) -> list[int]:
    """One history entry for each decision, the latest first."""
    made = {
        decision_of(each): each.id for each in entries_after(db, lesson.repo_id, entry_id) if each.signal_key
    }
    return sorted(made.values(), reverse=True)


def take_back(db: Db, who: Principal, receipt: UndoReceipt) -> None:
    item = _item(db, who, receipt.queue, receipt.key)
    for change_id in receipt.changes:
        change = db.get(HistoryEntry, change_id) if 0 < change_id < 2**62 else None
        if change is None or not who.reaches(db.get_one(Lesson, change.lesson_id).repo_id):
            raise NotFound(f"There is no change {change_id}.")
        undo(db, item.lesson(lesson_label(change.lesson_id)), who.name, change_id)
    item.reopen(receipt.verdict)


@dataclass
class _Item(ABC):
    """`accept` and `reject` return the lesson in whose history the decision shows."""

    db: Db
    who: Principal
    first: str
    second: str

    @abstractmethod
    def accept(self, verdict: Verdict) -> Lesson | None: ...

    @abstractmethod
    def reject(self) -> Lesson | None: ...

    def reopen(self, verdict: Verdict) -> None:  # noqa: B027
        """Undo what a lesson's history does not hold."""

    def lesson(self, label: str) -> Lesson:
        return require_lesson(self.db, self.who, label, "maintainer")

    def undropped(self, label: str) -> Lesson:
        require_not_dropped(self.db, lesson := self.lesson(label))
        return lesson


class _Waiting(_Item):
    def accept(self, verdict: Verdict) -> Lesson:
        curation.approve(self.db, lesson := self.lesson(self.first), self.who.name, self.second)
        return lesson

    def reject(self) -> Lesson:
        curation.disable(self.db, lesson := self.undropped(self.first), self.who.name)
        return lesson


class _Dropped(_Item):
    def accept(self, verdict: Verdict) -> Lesson:
        require_revision((lesson := self.lesson(self.first)).draft, self.second)
        curation.approve(self.db, lesson, self.who.name)
        return lesson

    def reject(self) -> Lesson:
        """Saying it again marks it as looked at, and keeps a retirement what it was."""
        if (lesson := self.lesson(self.first)).retirement is None:
            curation.disable(self.db, lesson, self.who.name)
            return lesson
        by = f" by {lesson_label(lesson.replaced_by)}" if lesson.replaced_by else ""
        curation.record_action(
            self.db, lesson, "retire", self.who.name, lesson.retirement + by, lesson.reason.partition(": ")[2]
        )
        return lesson


class _Outdated(_Item):
    def accept(self, verdict: Verdict) -> Lesson:
        curation.enable(self.db, lesson := self.undropped(self.first), self.who.name)
        return lesson

    def reject(self) -> Lesson:
        if (lesson := self.undropped(self.first)).checked != "outdated":
            raise Conflict(f"The repository no longer contradicts {lesson.label}.")
        reason = f"see {lesson.checked_file}:{lesson.checked_line}"
        curation.retire(self.db, lesson, self.who.name, "obsolete", reason)
        return lesson


class _Proposal(_Item):
    def accept(self, verdict: Verdict) -> Lesson:
        if self.second:
            require_revision(self.undropped(self.first).draft, self.second)
        return self.lesson(review.accept(self.db, self.who, self.first, now=verdict == "release").id)

    def reject(self) -> Lesson:
        return self.lesson(review.reject(self.db, self.who, self.first).id)

    def reopen(self, verdict: Verdict) -> None:
        if number := re.fullmatch(r"P-([0-9]{1,15})", self.first):
            change = self.db.get(ProposedChange, int(number[1]))
            if change is None or not self.who.reaches(change.repo_id):
                raise NotFound(f"There is no proposal {self.first}.")
            change.state = "pending"


class _Blocking(_Item):
    def reopen(self, verdict: Verdict) -> None:
        enforce(self.db, self.lesson(self.first), None, self.who.name)

    def accept(self, verdict: Verdict) -> None:
        lesson = self.lesson(self.first)
        if require_detector(self.db, lesson).revision != self.second:
            raise Conflict(f"The pattern of {lesson.label} has changed since it was shown. Look at it again.")
        enforce(self.db, lesson, "block", self.who.name)

    def reject(self) -> None:
        enforce(self.db, self.lesson(self.first), "warn", self.who.name)


class _Pair(_Item):
    kind: LinkKind

    def pair(self) -> tuple[Lesson, Lesson]:
        return self.lesson(self.first), self.lesson(self.second)

    def reject(self) -> None:
        set_dismissed(self.db, *self.pair(), self.kind)

    def reopen(self, verdict: Verdict) -> None:
        if verdict == "reject":
            set_dismissed(self.db, *self.pair(), self.kind, dismissed=False)


class _Conflict(_Pair):
    kind = "conflict"

    def accept(self, verdict: Verdict) -> Lesson:
        kept, lost = self.undropped(self.first), self.undropped(self.second)
        if lost.state in LIVE and kept.state not in LIVE:
            raise Conflict(f"{kept.label} is {kept.state}, so it cannot take the place of {lost.label} yet.")
        curation.retire(self.db, lost, self.who.name, "replaced", f"it conflicts with {kept.label}", kept)
        return lost


class _Duplicate(_Pair):
    kind = "similar"

    def accept(self, verdict: Verdict) -> Lesson:
        copy, kept = sorted(self.pair(), key=lambda lesson: lesson.state in LIVE)
        if copy.state == "retired":
            raise Conflict(f"{copy.label} has been merged or retired already.")
        curation.merge(self.db, copy, kept, self.who.name)
        return copy


class _Promotion(_Pair):
    kind = "elsewhere"

    def accept(self, verdict: Verdict) -> None:
        best = max(self.pair(), key=lambda each: (each.state in LIVE, each.seen, -each.id))
        set_shared(self.db, best, True, self.who.name)

    def reopen(self, verdict: Verdict) -> None:
        super().reopen(verdict)
        for lesson in self.pair() if verdict != "reject" else ():
            set_shared(self.db, lesson, False, self.who.name)


_KINDS: dict[QueueName, type[_Item]] = {
    "heard": _Waiting,
    "waiting": _Waiting,
    "outdated": _Outdated,
    "dropped": _Dropped,
    "proposals": _Proposal,
    "conflicts": _Conflict,
    "duplicates": _Duplicate,
    "blocking": _Blocking,
    "promotions": _Promotion,
}


def _item(db: Db, who: Principal, queue: QueueName, key: str) -> _Item:
    who.require(QUEUES[queue].role)
    first, _, second = key.partition(":")
    return _KINDS[queue](db, who, first, second)
