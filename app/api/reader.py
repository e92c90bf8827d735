"""The reader's questions, for `okl learn` to answer with the agent on a maintainer's machine."""

from litestar import get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Struct

from app.request import OklRequest
from app.request_types import RepoRequest
from okl.learn.reader.leasing import Leased, lease_question, settle_question
from okl.learn.reader.progress import ReaderProgress, reader_progress, retry_given_up
from okl.providers.attempts import Attempt
from okl.records.access.principal import require_repo


class LeaseRequest(RepoRequest):
    retry: bool = False  # first give threads that were given up on another try


class NextQuestion(Struct):
    """Without a question, `busy` says that another reader has it, or that history is still arriving."""

    leased: Leased | None
    busy: bool


class AnswerRequest(RepoRequest):
    attempt: Attempt


class Settled(Struct):
    problem: str | None


@get("/reader", sync_to_thread=True)
def progress(request: OklRequest, repo: FromQuery[str]) -> ReaderProgress:
    """How much is unread in a repository, and what reading has cost."""
    with request.service.read() as db:
        return reader_progress(db, require_repo(db, request.user, repo).id)


@post("/reader/lease", status_code=200, sync_to_thread=True)
def lease(request: OklRequest, data: JSONBody[LeaseRequest]) -> NextQuestion:
    """Take the repository's next question, for eleven minutes."""
    with request.service.write() as db:
        repo = require_repo(db, request.user, data.repo, "maintainer")
        if data.retry:
            retry_given_up(db, repo.id)
        found = lease_question(db, repo, request.user.name)
    return NextQuestion(None if isinstance(found, str) else found, found == "busy")


@post("/reader/answer", status_code=200, sync_to_thread=True)
def answer(request: OklRequest, data: JSONBody[AnswerRequest]) -> Settled:
    """Answer a leased question, or give it back. `problem` says why it will be asked again."""
    with request.service.write() as db:
        repo = require_repo(db, request.user, data.repo, "maintainer")
        return Settled(settle_question(db, repo, data.attempt))
