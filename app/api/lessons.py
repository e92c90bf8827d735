"""Read, record and curate lessons."""

from typing import Annotated

import msgspec
from litestar import delete, get, patch, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from msgspec import Meta, Struct

from app.request import OklRequest
from app.request_types import LinkRequest, RetireRequest, SplitRequest, UndoRequest
from okl.base.errors import Conflict
from okl.base.fields import Name
from okl.base.json import as_json
from okl.engine.lessons.values import Draft, Example, Kind, Severity, State
from okl.records.access.principal import find_repo, repo_to_fill, require_lesson, unknown_repo
from okl.records.detectors.changes import NewDetector, attach
from okl.records.lessons import curation, links
from okl.records.lessons.curation import LessonEdit
from okl.records.lessons.listing import LessonFilter, LessonPage, list_lessons
from okl.records.lessons.sharing import set_shared
from okl.records.lessons.undo import undo
from okl.records.lessons.views import LessonView, view_of
from okl.serve.lessons.detail import LessonDetail, detail_of


class NewLesson(Struct, kw_only=True):
    repo: Name
    title: str
    body: str | None = None
    kind: Kind = "rule"
    severity: Severity = "medium"
    paths: list[str] | None = None
    language: str | None = None
    example: Example | None = None
    detector: NewDetector | None = None
    id: Annotated[str | None, Meta(description="Always refused: okl assigns ids.")] = None


class DisableRequest(Struct):
    reason: str = ""


class MergeRequest(Struct):
    into: str


class ShareRequest(Struct):
    shared: bool = True


@get("/lessons", sync_to_thread=True)
def list_page(
    request: OklRequest,
    repo: FromQuery[str],
    cursor: FromQuery[str | None] = None,
    states: Annotated[list[State] | None, QueryParameter(name="state")] = None,
    kind: FromQuery[Kind | None] = None,
    pr: Annotated[int | None, QueryParameter(ge=0, le=2**62)] = None,
    waiting: FromQuery[bool] = False,
    limit: Annotated[int, QueryParameter(ge=1, le=1000)] = 200,
) -> LessonPage:
    """A repository's lessons, newest first, in every state unless filtered."""
    with request.service.read() as db:
        if (found := find_repo(db, request.user, repo)) is None:
            return LessonPage([], None, unknown_repo(repo))
        only = LessonFilter(
            states=states or (), kind=kind, pr=pr, waiting=waiting, trusted=request.user.is_agent
        )
        return list_lessons(db, found.id, only, cursor, limit)


@post("/lessons", sync_to_thread=True)
def record(request: OklRequest, data: JSONBody[NewLesson]) -> LessonView:
    """Record a lesson. It is active at once, and never merged with another."""
    user = request.user
    draft = msgspec.convert(
        {name: value for name, value in as_json(data).items() if value is not None}, Draft
    )
    with request.service.write() as db:
        repo = repo_to_fill(db, user, data.repo)
        if data.id is not None:
            label = require_lesson(db, user, data.id).label
            raise Conflict(f"{label} exists already. `okl update {label}` changes it.")
        lesson = curation.record(db, repo, draft, user.name)
        if data.detector:
            attach(db, lesson, data.detector, user.name)
        return view_of(db, lesson)


@get("/lessons/{id:str}", sync_to_thread=True)
def show(request: OklRequest, id: FromPath[str]) -> LessonDetail:
    """One lesson, with its history, signals and links."""
    with request.service.read() as db:
        return detail_of(db, request.user, require_lesson(db, request.user, id))


@patch("/lessons/{id:str}", sync_to_thread=True)
def update(request: OklRequest, id: FromPath[str], data: JSONBody[LessonEdit]) -> LessonView:
    """Change the fields given. Learning never overwrites them."""
    with request.curating(id) as (db, lesson):
        curation.edit(db, lesson, data, request.user.name)
        return view_of(db, lesson)


@post("/lessons/{id:str}/approve", status_code=200, sync_to_thread=True)
def approve(request: OklRequest, id: FromPath[str], revision: FromQuery[str | None] = None) -> LessonView:
    """Make it active, once its pull request has merged. With `revision`, only if its words are still those."""
    with request.curating(id) as (db, lesson):
        curation.approve(db, lesson, request.user.name, revision)
        return view_of(db, lesson)


@post("/lessons/{id:str}/enable", status_code=200, sync_to_thread=True)
def enable(request: OklRequest, id: FromPath[str]) -> LessonView:
    """Bring back a disabled or retired lesson."""
    with request.curating(id) as (db, lesson):
        curation.enable(db, lesson, request.user.name)
        return view_of(db, lesson)


@post("/lessons/{id:str}/disable", status_code=200, sync_to_thread=True)
def disable(request: OklRequest, id: FromPath[str], data: JSONBody[DisableRequest]) -> LessonView:
    """Stop briefing it."""
    with request.curating(id) as (db, lesson):
        curation.disable(db, lesson, request.user.name, data.reason)
        return view_of(db, lesson)


@post("/lessons/{id:str}/retire", status_code=200, sync_to_thread=True)
def retire(request: OklRequest, id: FromPath[str], data: JSONBody[RetireRequest]) -> LessonView:
    """Retire it as wrong, replaced or obsolete."""
    with request.curating(id) as (db, lesson):
        successor = require_lesson(db, request.user, data.by, "maintainer") if data.by else None
        curation.retire(db, lesson, request.user.name, data.kind, data.reason, successor)
        return view_of(db, lesson)


@post("/lessons/{id:str}/merge", status_code=200, sync_to_thread=True)
def merge(request: OklRequest, id: FromPath[str], data: JSONBody[MergeRequest]) -> LessonView:
    """Give its sources to another lesson, which is returned."""
    with request.service.write() as db:
        lesson, into = (require_lesson(db, request.user, each, "maintainer") for each in (id, data.into))
        curation.merge(db, lesson, into, request.user.name)
        return view_of(db, into)


@post("/lessons/{id:str}/split", sync_to_thread=True)
def split(request: OklRequest, id: FromPath[str], data: JSONBody[SplitRequest]) -> LessonView:
    """Make a new lesson from some of its sources."""
    with request.curating(id) as (db, lesson):
        return view_of(db, curation.split(db, lesson, data.sources, request.user.name))


@post("/lessons/{id:str}/undo", status_code=200, sync_to_thread=True)
def undo_change(request: OklRequest, id: FromPath[str], data: JSONBody[UndoRequest]) -> LessonView:
    """Take back a change from its history, by default the latest."""
    with request.curating(id) as (db, lesson):
        undo(db, lesson, request.user.name, data.change)
        return view_of(db, lesson)


@post("/lessons/{id:str}/share", status_code=200, sync_to_thread=True)
def share(request: OklRequest, id: FromPath[str], data: JSONBody[ShareRequest]) -> LessonView:
    """Share it with its organisation, or stop doing so. For admins."""
    with request.curating(id, "admin") as (db, lesson):
        set_shared(db, lesson, data.shared, request.user.name)
        return view_of(db, lesson)


@post("/lessons/{id:str}/links", status_code=204, sync_to_thread=True)
def link(request: OklRequest, id: FromPath[str], data: JSONBody[LinkRequest]) -> None:
    """Mark two lessons as related or conflicting."""
    with request.service.write() as db:
        one, other = (require_lesson(db, request.user, each, "maintainer") for each in (id, data.other))
        links.link(db, one, other, data.kind)


@delete("/lessons/{id:str}/links/{other:str}", sync_to_thread=True)
def unlink(request: OklRequest, id: FromPath[str], other: FromPath[str]) -> None:
    """Dismiss every link between two lessons, suspected ones too."""
    with request.service.write() as db:
        first, second = (require_lesson(db, request.user, each, "maintainer") for each in (id, other))
        links.set_dismissed(db, first, second, None)
