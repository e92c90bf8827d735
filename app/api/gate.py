"""Check a diff, and hand clients the rules with which they check their own."""

from litestar import MediaType, Response, get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Struct

from app.request import OklRequest
from okl.diff import parse_diff
from okl.gate.serving import gate_for
from okl.gate.values import Report
from okl.times import moment


class GateRequest(Struct):
    repo: str
    diff: str
    files: dict[str, str] | None = None


@post("/gate", status_code=200, sync_to_thread=True)
def check_diff(request: OklRequest, data: JSONBody[GateRequest]) -> Report:
    """Look for known mistakes in the lines that a diff adds. `files` maps paths to whole new contents."""
    with request.service.read() as db:
        gate, now = gate_for(db, request.user, data.repo), moment(db.now)
    return gate.check(parse_diff(data.diff), data.files or {}, now)


@get("/gate/rules", sync_to_thread=True, media_type=MediaType.JSON)
def gate_rules(request: OklRequest, repo: FromQuery[str]) -> Response[bytes]:
    """The detectors that warn or block, and the proofs. Answers 304 to a matching If-None-Match."""
    with request.service.read() as db:
        body, etag = gate_for(db, request.user, repo).for_clients
    known = request.headers.get("if-none-match") == etag
    return Response(b"" if known else body, status_code=304 if known else 200, headers={"ETag": etag})


routes = [check_diff, gate_rules]
