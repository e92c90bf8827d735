"""Send CI logs, and read what failed how often."""

from tempfile import TemporaryFile
from typing import IO, Annotated

from anyio import to_thread
from litestar import get, post
from litestar.params import FromQuery, QueryParameter

from app.request import OklRequest
from okl.engine.ci.explain import Explanation, explain
from okl.learn.ci.sending import Sent, note_sent
from okl.learn.ci.summary import FailureHistory, FailureSummary, frequent_failures, history_of
from okl.records.access.principal import find_repo, require_repo

LARGEST_LOG = 512 * 2**20


@post("/ci/logs", status_code=202, request_max_body_size=LARGEST_LOG)
async def send_log(
    request: OklRequest,
    repo: FromQuery[str],
    sha: Annotated[str, QueryParameter(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")],
    job: Annotated[str, QueryParameter(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")],
    passed: FromQuery[bool] = False,
    pr: Annotated[int | None, QueryParameter(ge=1, le=2**31)] = None,
    branch: FromQuery[str | None] = None,
    url: FromQuery[str | None] = None,
) -> Explanation:
    """The body is the log, as it is. Only its redacted excerpt is kept."""

    def check() -> None:
        with request.service.read() as db:
            require_repo(db, request.user, repo, "maintainer")

    def store(body: IO[bytes]) -> Explanation:
        body.seek(0)
        log = explain(body)
        sent = Sent(sha=sha, job=job, passed=passed, pr=pr, branch=branch, url=url)
        with request.service.write() as db:
            note_sent(db, require_repo(db, request.user, repo, "maintainer"), sent, log)
        return log

    await to_thread.run_sync(check)
    with TemporaryFile() as body:
        async for chunk in request.stream():
            body.write(chunk)
        return await to_thread.run_sync(store, body)


@get("/ci/failures", sync_to_thread=True)
def list_failures(
    request: OklRequest,
    repo: FromQuery[str],
    days: Annotated[int, QueryParameter(ge=1, le=365)] = 30,
    limit: Annotated[int, QueryParameter(ge=1, le=200)] = 20,
    flaky: FromQuery[bool] = False,
) -> list[FailureSummary]:
    """For maintainers, because it quotes logs that nobody has endorsed."""
    with request.service.read() as db:
        found = require_repo(db, request.user, repo, "maintainer")
        return frequent_failures(db, found, days=days, limit=limit, flaky=flaky)


@get("/ci/history", sync_to_thread=True)
def history(request: OklRequest, repo: FromQuery[str], fingerprint: FromQuery[str]) -> FailureHistory:
    with request.service.read() as db:
        found = find_repo(db, request.user, repo)
        return history_of(db, found, fingerprint) if found else FailureHistory()
