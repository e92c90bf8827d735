"""Failed jobs, and trying them again. For admins."""

from litestar import get, post
from litestar.params import JSONBody
from msgspec import Struct

from app.request import OklRequest
from app.request_types import RetryRequest
from okl.platform.jobs.overview import FailedJob, failed_jobs, retry_failed


class Retried(Struct):
    retried: int


@get("/jobs/failed", sync_to_thread=True)
def failed(request: OklRequest) -> list[FailedJob]:
    """The latest jobs that used up their attempts."""
    request.user.require("admin")
    with request.service.read() as db:
        return failed_jobs(db)


@post("/jobs/retry", status_code=200, sync_to_thread=True)
def retry(request: OklRequest, data: JSONBody[RetryRequest]) -> Retried:
    """Retry one failed job or, without an id, all."""
    request.user.require("admin")
    with request.service.write() as db:
        return Retried(retry_failed(db, data.id))
