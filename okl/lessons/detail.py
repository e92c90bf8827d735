"""All that is known of one lesson: its history, signals, links, and whether the mistake came back."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import select

from okl.access.principal import Principal
from okl.errors import Forbidden
from okl.lessons.evidence import signals_of
from okl.lessons.links import links_of
from okl.lessons.tables import Change, Lesson
from okl.lessons.undo import UNDOABLE
from okl.lessons.views import LessonView, SourceView, view_of
from okl.store.session import Db
from okl.times import moment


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
    changes = db.scalars(select(Change).where(Change.lesson_id == lesson.id).order_by(Change.id)).all()
    history = [_change_view(change) for change in changes]
    since = moment(lesson.live_at) if lesson.live_at else None
    return LessonDetail(
        **asdict(view),
        history=history,
        signals=[SignalView(s.kind, s.person, moment(s.at), s.note) for s in signals_of(db, lesson)],
        links=[
            LinkView(kind, other.label, other.title, other.trusted) for kind, other in links_of(db, lesson)
        ],
        recurrences=[_recurrence(s, history) for s in view.sources if since and s.created_at > since],
    )


def as_shared(view: LessonView) -> LessonView:
    """What another repository may see of a shared lesson: its words, and nothing of where they came from."""
    organisation = view.repo.partition("/")[0]
    return replace(view, repo=organisation, reason=f"An admin shared it with {organisation}.", sources=[])


def _change_view(c: Change) -> ChangeView:
    undoable = c.action in UNDOABLE and not c.undone
    return ChangeView(c.id, moment(c.at), c.actor, c.action, c.cause, c.before, c.after, c.undone, undoable)


def _recurrence(source: SourceView, history: list[ChangeView]) -> Recurrence:
    levels = [c.after.get("level") for c in history if c.action == "detector" and c.at <= source.created_at]
    return Recurrence(source.pr, source.url, source.created_at, levels[-1] if levels else None)
