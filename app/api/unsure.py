"""Threads that were almost kept."""

from typing import Annotated

from litestar import get, post
from litestar.params import FromQuery, PathParameter, QueryParameter

from app.request import OklRequest
from okl.learn.threads import unsure
from okl.learn.threads.unsure import UnsurePage, require_source
from okl.records.access.principal import require_repo
from okl.records.lessons.views import LessonView, view_of

SourceId = Annotated[int, PathParameter(ge=0, le=2**62)]


@get("/unsure", sync_to_thread=True)
def list_page(
    request: OklRequest,
    repo: FromQuery[str],
    cursor: FromQuery[str | None] = None,
    limit: Annotated[int, QueryParameter(ge=1, le=1000)] = 50,
) -> UnsurePage:
    """Near misses, newest first."""
    with request.service.read() as db:
        return unsure.list_unsure(db, require_repo(db, request.user, repo, "maintainer").id, cursor, limit)


@post("/unsure/{id:int}/accept", status_code=200, sync_to_thread=True)
def accept(request: OklRequest, id: SourceId, revision: FromQuery[str | None] = None) -> LessonView:
    """Make a lesson of it. With `revision`, only if its words are still those."""
    with request.service.write() as db:
        return view_of(
            db, unsure.accept(db, require_source(db, request.user, id), request.user.name, revision)
        )


@post("/unsure/{id:int}/reject", status_code=204, sync_to_thread=True)
def reject(request: OklRequest, id: SourceId) -> None:
    """Take it off the list."""
    with request.service.write() as db:
        unsure.reject(db, require_source(db, request.user, id), request.user.name)
