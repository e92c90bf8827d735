"""What waits in each queue, newest first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import Select, func, select

from okl.engine.detectors.levels import HAS_EARNED_BLOCK
from okl.engine.lessons.values import LIVE, Draft
from okl.learn.proposals.review import Proposal, count_pending, pending_proposals
from okl.learn.threads.unsure import count_unsure, list_unsure
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, Role
from okl.records.detectors.tables import StoredDetector
from okl.records.detectors.views import DetectorView, detector_view
from okl.records.lessons.dropped import worth_another_look
from okl.records.lessons.links import LinkKind, count_open_pairs, open_pairs
from okl.records.lessons.listing import WAITING
from okl.records.lessons.outdated import outdated_lessons
from okl.records.lessons.tables import Lesson
from okl.records.lessons.views import LessonView, SourceView, views_of

QueueName = Literal[
    "unsure",
    "waiting",
    "proposals",
    "outdated",
    "dropped",
    "conflicts",
    "duplicates",
    "detectors",
    "blocking",
    "promotions",
]


class Item(Struct, kw_only=True):
    """`key` names it, with the revision of any words to endorse. In a pair, `other` is the older lesson."""

    key: str
    words: Draft | LessonView
    sources: Sequence[SourceView] = ()
    lesson: LessonView | None = None
    other: LessonView | None = None
    proposal: Proposal | None = None
    detector: DetectorView | None = None


class Queue(NamedTuple):
    size: Callable[[Db, int], int]
    first: Callable[[Db, int, int], list[Item]]
    role: Role = "maintainer"


def queue_sizes(db: Db, principal: Principal, repo_id: int) -> dict[QueueName, int]:
    return {name: queue.size(db, repo_id) for name, queue in QUEUES.items() if principal.has(queue.role)}


def _about(lesson: LessonView, key: str = "", **more: Any) -> Item:
    key = key or f"{lesson.id}:{lesson.revision}"
    return Item(key=key, words=lesson, sources=lesson.sources, lesson=lesson, **more)


def _unsure(db: Db, repo_id: int, limit: int) -> list[Item]:
    return [
        Item(key=f"{thread.source.id}:{thread.revision}", words=thread.draft, sources=[thread.source])
        for thread in list_unsure(db, repo_id, limit=limit).items
    ]


def _waiting_lessons(repo_id: int) -> Select[Lesson]:
    return select(Lesson).where(Lesson.repo_id == repo_id, WAITING, ~Lesson.void, Lesson.origin != "proposal")


def _lessons(lessons: Callable[[int], Select[Lesson]], db: Db, repo_id: int, limit: int) -> list[Item]:
    return [_about(view) for view in views_of(db, _newest(db, lessons(repo_id), limit))]


def _proposals(db: Db, repo_id: int, limit: int) -> list[Item]:
    return [
        _about(each.lesson, "" if each.action == "record" else each.id, proposal=each)
        for each in pending_proposals(db, repo_id, limit)
    ]


def _pairs(kind: LinkKind, db: Db, repo_id: int, limit: int) -> list[Item]:
    views = views_of(db, [lesson for pair in open_pairs(db, repo_id, kind, limit) for lesson in pair])
    pairs = zip(views[::2], views[1::2], strict=True)
    return [_about(newer, f"{newer.id}:{older.id}", other=older) for newer, older in pairs]


def _lessons_with_drafts(repo_id: int) -> Select[Lesson]:
    """Their detectors watch in silence, their backtest did not fail, and nobody has set their level."""
    return (
        select(Lesson)
        .join(StoredDetector)
        .where(StoredDetector.repo_id == repo_id, StoredDetector.spec.is_not(None), Lesson.state.in_(LIVE))
        .where(StoredDetector.level == "shadow", StoredDetector.ordered.is_(None))
        .where(StoredDetector.outcome.in_(("passed", "inconclusive")))
    )


def _lessons_ready_to_block(repo_id: int) -> Select[Lesson]:
    earned = select(Lesson).join(StoredDetector).where(StoredDetector.reason == HAS_EARNED_BLOCK)
    return earned.where(StoredDetector.repo_id == repo_id, StoredDetector.level == "warn")


def _detectors(which: Callable[[int], Select[Lesson]], db: Db, repo_id: int, limit: int) -> list[Item]:
    lessons = _newest(db, which(repo_id), limit)
    return [
        _about(
            view,
            f"{view.id}:{db.get_one(StoredDetector, lesson.id).revision}",
            detector=detector_view(db, lesson),
        )
        for lesson, view in zip(lessons, views_of(db, lessons), strict=True)
    ]


def _newest(db: Db, lessons: Select[Lesson], limit: int) -> Sequence[Lesson]:
    return db.scalars(lessons.order_by(Lesson.id.desc()).limit(limit)).all()


def _count(lessons: Callable[[int], Select[Lesson]], db: Db, repo_id: int) -> int:
    return db.scalar(select(func.count()).select_from(lessons(repo_id).subquery())) or 0


def _of_pairs(kind: LinkKind, role: Role = "maintainer") -> Queue:
    return Queue(partial(count_open_pairs, kind=kind), partial(_pairs, kind), role)


QUEUES: dict[QueueName, Queue] = {
    "waiting": Queue(partial(_count, _waiting_lessons), partial(_lessons, _waiting_lessons)),
    "proposals": Queue(count_pending, _proposals),
    "outdated": Queue(partial(_count, outdated_lessons), partial(_lessons, outdated_lessons)),
    "dropped": Queue(partial(_count, worth_another_look), partial(_lessons, worth_another_look)),
    "conflicts": _of_pairs("conflict"),
    "duplicates": _of_pairs("similar"),
    "detectors": Queue(partial(_count, _lessons_with_drafts), partial(_detectors, _lessons_with_drafts)),
    "blocking": Queue(partial(_count, _lessons_ready_to_block), partial(_detectors, _lessons_ready_to_block)),
    "promotions": _of_pairs("elsewhere", "admin"),
    "unsure": Queue(count_unsure, _unsure),
}
