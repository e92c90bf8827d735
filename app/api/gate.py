"""Check a diff, and hand clients the rules with which they check their own."""

from litestar import MediaType, Response, get, post
from litestar.openapi import ResponseSpec
from litestar.params import FromQuery, JSONBody

from app.request import OklRequest
from okl.enforce.gate.serving import GateRequest, check_diff, gate_of
from okl.engine.gate.values import Report
from okl.engine.rules import Rules
from okl.records.access.principal import find_repo


@post("/gate", status_code=200, sync_to_thread=True)
def gate(request: OklRequest, data: JSONBody[GateRequest]) -> Report:
    """Look for known mistakes in the lines that a diff adds. `files` maps paths to whole new contents."""
    return check_diff(request.service, request.user, data)


@get(
    "/gate/rules",
    sync_to_thread=True,
    media_type=MediaType.JSON,
    responses={200: ResponseSpec(Rules, generate_examples=False)},
)
def gate_rules(request: OklRequest, repo: FromQuery[str]) -> Response[bytes]:
    """The detectors that warn or block, and the proofs. Answers 304 to a matching If-None-Match."""
    with request.service.read() as db:
        body, etag = gate_of(db, find_repo(db, request.user, repo), repo).for_clients
    known = request.headers.get("if-none-match") == etag
    return Response(b"" if known else body, status_code=304 if known else 200, headers={"ETag": etag})
