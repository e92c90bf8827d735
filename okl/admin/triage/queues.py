"""What waits for a decision, with the most at stake first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import Select, func, select

from okl.engine.detectors.levels import HAS_EARNED_BLOCK
from okl.engine.lessons.values import LIVE
from okl.learn.proposals.review import Proposal, count_pending, pending_proposals
from okl.platform.store.session import Db, count_rows
from okl.records.access.principal import Principal, Role
from okl.records.detectors.changes import require_detector
from okl.records.detectors.merging import DetectorFate, detector_fate
from okl.records.detectors.tables import StoredDetector
from okl.records.detectors.views import DetectorView, detector_view
from okl.records.lessons.carrying import MergePlan, plan_merge
from okl.records.lessons.dropped import worth_another_look
from okl.records.lessons.links import LinkKind, count_open_pairs, is_in_open_pair, open_pairs
from okl.records.lessons.listing import WAITING
from okl.records.lessons.outdated import outdated_lessons
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.records.lessons.views import LessonView, views_of
from okl.serve.briefing.tables import Showing

QueueName = Literal[
    "heard",
    "waiting",
    "proposals",
    "outdated",
    "dropped",
    "conflicts",
    "duplicates",
    "blocking",
    "promotions",
]
# Only so many unapproved lessons come before the other kinds, which would otherwise never be reached.
_MOST_HEARD = 10


class MergePreview(Struct):
    """What a merge would cost."""

    merged: str
    kept: str
    plan: MergePlan
    detector: DetectorFate


class Item(Struct):
    """`key` names it, with the revision of any words to endorse. In a pair, `other` is the older lesson."""

    key: str
    lesson: LessonView
    other: LessonView | None = None
    proposal: Proposal | None = None
    detector: DetectorView | None = None
    merges: Sequence[MergePreview] = ()  # the usual way first


class Queue(NamedTuple):
    size: Callable[[Db, int], int]
    first: Callable[[Db, int, int], list[Item]]
    role: Role = "maintainer"


def preview_merge(db: Db, lesson: Lesson, into: Lesson) -> MergePreview:
    return MergePreview(
        lesson.label, into.label, plan_merge(db, lesson, into), detector_fate(db, lesson, into)
    )


def queue_sizes(db: Db, principal: Principal, repo_id: int) -> dict[QueueName, int]:
    return {name: queue.size(db, repo_id) for name, queue in QUEUES.items() if principal.has(queue.role)}


def waiting_items(
    db: Db, repo_id: int, sizes: dict[QueueName, int], start: int, end: int
) -> list[tuple[QueueName, Item]]:
    """A stretch of the one queue that the kinds in `sizes` make."""
    runs = [(name, 0, min(size, _MOST_HEARD) if name == "heard" else size) for name, size in sizes.items()]
    runs.append(("heard", _MOST_HEARD, max(sizes.get("heard", 0) - _MOST_HEARD, 0)))
    found: list[tuple[QueueName, Item]] = []
    for name, skipped, length in runs:
        first, last = skipped + max(start, 0), skipped + min(end, length)
        if first < last:
            found += [(name, item) for item in QUEUES[name].first(db, repo_id, last)[first:]]
        start, end = start - length, end - length
    return found


def _unapproved(repo_id: int) -> Select[Lesson]:
    """By exposure times doubt. Briefings list the most repeated first, so repeats count as exposure."""
    backed = (
        select(func.coalesce(Signal.lesson_id, Source.lesson_id, 0)).select_from(Signal).outerjoin(Source)
    )
    backed = backed.where(Signal.repo_id == repo_id, Signal.kind.in_(("approve", "enable")))
    shown = select(Showing.times).where(Showing.repo_id == repo_id, Showing.lesson_id == Lesson.id)
    stake = (func.coalesce(shown.scalar_subquery(), 0) + Lesson.seen) * (1 - Lesson.confidence)
    live = select(Lesson).where(
        Lesson.repo_id == repo_id, Lesson.state.in_(LIVE), Lesson.checked != "outdated"
    )
    live = live.where(~is_in_open_pair(repo_id, "conflict"))
    return live.where(Lesson.recorded_by.is_(None), Lesson.id.not_in(backed)).order_by(stake.desc())


def _key(lesson: LessonView) -> str:
    return f"{lesson.id}:{lesson.revision}"


def _waiting_lessons(repo_id: int) -> Select[Lesson]:
    return select(Lesson).where(Lesson.repo_id == repo_id, WAITING, ~Lesson.void, Lesson.origin != "proposal")


def _lessons(lessons: Callable[[int], Select[Lesson]], db: Db, repo_id: int, limit: int) -> list[Item]:
    return [Item(_key(view), view) for view in views_of(db, _newest(db, lessons(repo_id), limit))]


def _proposals(db: Db, repo_id: int, limit: int) -> list[Item]:
    return [
        Item(_key(each.lesson) if each.action == "record" else each.id, each.lesson, proposal=each)
        for each in pending_proposals(db, repo_id, limit)
    ]


def _pairs(kind: LinkKind, db: Db, repo_id: int, limit: int) -> list[Item]:
    pairs = open_pairs(db, repo_id, kind, limit)
    views = views_of(db, [lesson for pair in pairs for lesson in pair])
    return [
        Item(f"{newer.id}:{older.id}", newer, older, merges=_merges(db, *pair) if kind == "similar" else ())
        for pair, newer, older in zip(pairs, views[::2], views[1::2], strict=True)
    ]


def _merges(db: Db, newer: Lesson, older: Lesson) -> list[MergePreview]:
    """A lesson in use never gives way to one that is not."""
    ways = (newer, older), (older, newer)
    return [
        preview_merge(db, copy, kept) for copy, kept in ways if kept.state in LIVE or copy.state not in LIVE
    ]


def _lessons_ready_to_block(repo_id: int) -> Select[Lesson]:
    earned = select(Lesson).join(StoredDetector).where(StoredDetector.reason == HAS_EARNED_BLOCK)
    return earned.where(StoredDetector.repo_id == repo_id, StoredDetector.level == "warn")


def _detectors(db: Db, repo_id: int, limit: int) -> list[Item]:
    lessons = _newest(db, _lessons_ready_to_block(repo_id), limit)
    return [
        Item(f"{view.id}:{require_detector(db, lesson).revision}", view, detector=detector_view(db, lesson))
        for lesson, view in zip(lessons, views_of(db, lessons), strict=True)
    ]


def _newest(db: Db, lessons: Select[Lesson], limit: int) -> Sequence[Lesson]:
    return db.scalars(lessons.order_by(Lesson.id.desc()).limit(limit)).all()


def _count(lessons: Callable[[int], Select[Lesson]], db: Db, repo_id: int) -> int:
    return count_rows(db, lessons(repo_id).order_by(None))


def _of_lessons(which: Callable[[int], Select[Lesson]]) -> Queue:
    return Queue(partial(_count, which), partial(_lessons, which))


def _of_pairs(kind: LinkKind, role: Role = "maintainer") -> Queue:
    return Queue(partial(count_open_pairs, kind=kind), partial(_pairs, kind), role)


# In the order of what is at stake.
QUEUES: dict[QueueName, Queue] = {
    "outdated": _of_lessons(outdated_lessons),
    "conflicts": _of_pairs("conflict"),
    "heard": _of_lessons(_unapproved),
    "blocking": Queue(partial(_count, _lessons_ready_to_block), _detectors),
    "proposals": Queue(count_pending, _proposals),
    "dropped": _of_lessons(worth_another_look),
    "duplicates": _of_pairs("similar"),
    "waiting": _of_lessons(_waiting_lessons),
    "promotions": _of_pairs("elsewhere", "admin"),
}
