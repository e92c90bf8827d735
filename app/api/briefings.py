"""Briefings, search, and what came of the lessons shown."""

from typing import Annotated

import msgspec
from litestar import Response, get, post
from litestar.params import FromQuery, JSONBody, QueryParameter

from app.request import OklRequest
from okl.engine.briefing.values import Briefing
from okl.engine.lessons.values import State
from okl.records.access.principal import find_repo, require_repo, unknown_repo
from okl.serve.briefing import serving
from okl.serve.briefing.log import write_log
from okl.serve.briefing.outcomes import OutcomeReceipt, OutcomeReport, report_outcome
from okl.serve.briefing.search import MOST_FOUND, Results, search
from okl.serve.briefing.stats import Stats, stats_of
from okl.serve.briefing.versions import version_of

_MSGPACK = "application/vnd.msgpack"


@post("/brief", status_code=200, sync_to_thread=True)
def brief(request: OklRequest, data: JSONBody[serving.Request]) -> Briefing:
    """The lessons that apply to a task, files, a diff or an error, best first, and the rules in scope."""
    return serving.brief(request.service, request.user, data)


@get("/search", sync_to_thread=True)
def find(
    request: OklRequest,
    repo: FromQuery[str],
    q: FromQuery[str],
    states: Annotated[list[State] | None, QueryParameter(name="state")] = None,
    limit: Annotated[int, QueryParameter(ge=1, le=MOST_FOUND)] = 20,
    for_agent: FromQuery[bool] = False,
) -> Results:
    """Lessons that match some words, best first, in every state unless filtered."""
    with request.service.read() as db:
        if (found := find_repo(db, request.user, repo)) is None:
            return Results([], unknown_repo(repo))
        for_agent |= request.user.is_agent
        return Results(search(db, found, q, states=states or (), limit=limit, for_agent=for_agent))


@get("/snapshot", sync_to_thread=True, media_type=_MSGPACK)
def snapshot(request: OklRequest, repo: FromQuery[str]) -> Response[bytes]:
    """What a client briefs from while the server is away. Honours If-None-Match."""
    with request.service.read() as db:
        found = require_repo(db, request.user, repo)
        if request.headers.get("if-none-match") == (revision := version_of(db, found).revision):
            return Response(b"", status_code=304, headers={"ETag": revision})
        taken = serving.snapshot_of(db, found)
    return Response(msgspec.msgpack.encode(taken), media_type=_MSGPACK, headers={"ETag": taken.revision})


@post("/outcomes", status_code=200, sync_to_thread=True)
def report(request: OklRequest, data: JSONBody[OutcomeReport]) -> OutcomeReceipt:
    """Say whether a briefed lesson helped, was irrelevant or was wrong."""
    with request.service.write() as db:
        return report_outcome(db, request.user, data)


@get("/stats", sync_to_thread=True)
def stats(
    request: OklRequest, repo: FromQuery[str], limit: Annotated[int, QueryParameter(ge=0, le=100_000)] = 10
) -> Stats:
    """Repeats before and after lessons went live, and which lessons are shown and help."""
    write_log(request.service)
    with request.service.read() as db:
        return stats_of(db, require_repo(db, request.user, repo).id, limit)
