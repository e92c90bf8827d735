"""Record and read proofs. Only maintainers vouch for a run, so an agent cannot verify its own work."""

from typing import Annotated

from litestar import delete, get, post
from litestar.params import FromPath, FromQuery, JSONBody
from msgspec import Meta, Struct

from app.request import OklRequest
from okl.enforce.proofs.recording import forget, lesson_in, observe, record_run
from okl.engine.proofs.values import Digest, Outcome, ProofView, Scope
from okl.records.access.principal import require_repo
from okl.records.proofs.queries import proof_view


class Observed(Struct):
    contents: Annotated[dict[str, Digest], Meta(max_length=10_000)]


@get("/proofs/{id:str}", sync_to_thread=True)
def show_proof(request: OklRequest, id: FromPath[str], repo: FromQuery[str]) -> ProofView:
    """A lesson's proof in this repository, with its latest runs, failed ones too."""
    with request.service.read() as db:
        found = require_repo(db, request.user, repo)
        return proof_view(db, found.id, lesson_in(db, found, id))


@get("/proofs/{id:str}/scope", sync_to_thread=True)
def proof_scope(request: OklRequest, id: FromPath[str], repo: FromQuery[str]) -> Scope:
    """The files that a run would vouch for. Refuses those who may not record one."""
    with request.service.read() as db:
        lesson = lesson_in(db, require_repo(db, request.user, repo, "maintainer"), id)
        return Scope(lesson.label, tuple(lesson.paths))


@post("/proofs/{id:str}/runs", sync_to_thread=True)
def add_run(
    request: OklRequest, id: FromPath[str], repo: FromQuery[str], data: JSONBody[Outcome]
) -> ProofView:
    """Record a run of the lesson's check."""
    with request.service.write() as db:
        found = require_repo(db, request.user, repo, "maintainer")
        record_run(db, found, lesson := lesson_in(db, found, id), data, request.user.name)
        return proof_view(db, found.id, lesson)


@delete("/proofs/{id:str}", sync_to_thread=True)
def forget_proof(request: OklRequest, id: FromPath[str], repo: FromQuery[str]) -> None:
    """Make the lesson unverified again."""
    with request.service.write() as db:
        found = require_repo(db, request.user, repo, "maintainer")
        forget(db, found, lesson_in(db, found, id))


@post("/proofs", status_code=204, sync_to_thread=True)
def observe_contents(request: OklRequest, repo: FromQuery[str], data: JSONBody[Observed]) -> None:
    """Say what the governed files hold on the default branch. It changes briefings' marks, never the gate."""
    with request.service.write() as db:
        observe(db, require_repo(db, request.user, repo, "agent"), data.contents)
