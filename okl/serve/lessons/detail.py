"""All that is known of one lesson: its history, signals, links, and whether the mistake came back."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import select

from okl.base.errors import Forbidden
from okl.base.times import moment
from okl.platform.store.session import Db
from okl.records.access.principal import Principal
from okl.records.lessons.evidence import signals_of
from okl.records.lessons.history import is_undoable
from okl.records.lessons.links import links_of
from okl.records.lessons.repeats import mentions
from okl.records.lessons.tables import HistoryEntry, Lesson
from okl.records.lessons.views import LessonView, view_of


class ChangeView(Struct):
    id: int
    at: datetime
    actor: str
    action: str
    cause: str
    before: dict[str, Any]
    after: dict[str, Any]
    undone: bool
    undoable: bool


class SignalView(Struct):
    kind: str
    person: str
    at: datetime
    note: str


class LinkView(Struct):
    kind: str
    id: str
    title: str
    trusted: bool


class Recurrence(Struct):
    """The point was raised again after the lesson went live. `checked_by` is the detector's level then."""

    pr: int | None
    url: str
    at: datetime
    checked_by: str | None


class LessonDetail(LessonView, kw_only=True):
    history: list[ChangeView]
    signals: list[SignalView]
    links: list[LinkView]
    recurrences: list[Recurrence]


def detail_of(db: Db, principal: Principal, lesson: Lesson) -> LessonDetail:
    view = view_of(db, lesson)
    if principal.is_agent and not lesson.trusted:
        raise Forbidden(
            f"{lesson.label} has not been endorsed by a trusted person, so agents may not read it."
        )
    if principal.is_agent or not principal.reaches(lesson.repo_id):
        view = view if principal.reaches(lesson.repo_id) else as_shared(view)
        return LessonDetail(**asdict(view), history=[], signals=[], links=[], recurrences=[])
    changes = db.scalars(
        select(HistoryEntry).where(HistoryEntry.lesson_id == lesson.id).order_by(HistoryEntry.id)
    ).all()
    history = [_change_view(change) for change in changes]
    raised = mentions(Lesson.id == lesson.id).c
    late = db.execute(select(raised.pr, raised.url, raised.at).where(raised.late).order_by(raised.at))
    return LessonDetail(
        **asdict(view),
        history=history,
        signals=[SignalView(s.kind, s.person, moment(s.at), s.note) for s in signals_of(db, lesson)],
        links=[
            LinkView(kind, other.label, other.title, other.trusted) for kind, other in links_of(db, lesson)
        ],
        recurrences=[_recurrence(pr, url, moment(at), history) for pr, url, at in late],
    )


def as_shared(view: LessonView) -> LessonView:
    """What another repository may see of a shared lesson: its words, and nothing of where they came from."""
    organisation = view.repo.partition("/")[0]
    return replace(view, repo=organisation, reason=f"An admin shared it with {organisation}.", sources=[])


def _change_view(c: HistoryEntry) -> ChangeView:
    undoable = is_undoable(c)
    return ChangeView(c.id, moment(c.at), c.actor, c.action, c.cause, c.before, c.after, c.undone, undoable)


def _recurrence(pr: int, url: str, at: datetime, history: list[ChangeView]) -> Recurrence:
    earlier = [c for c in history if c.action == "detector" and c.at <= at]
    # A backtest or a new pattern leaves the level as it is. A removal has nothing after it.
    levels = [c.after.get("level") for c in earlier if "level" in c.after or (c.before and not c.after)]
    return Recurrence(pr, url, at, levels[-1] if levels else None)
