"""Check lessons against evidence that was gathered in a checkout."""

from typing import Annotated

from litestar import get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Meta

from app.request import OklRequest
from app.request_types import RepoRequest
from okl.engine.checkup.values import Claims, Dossier
from okl.learn.checkup.claims import claims_of, recent_merges
from okl.learn.checkup.filing import file_dossiers
from okl.records.access.principal import require_repo
from okl.records.lessons.outdated import outdated_lessons
from okl.records.lessons.tables import Lesson
from okl.records.lessons.views import LessonView, views_of


class EvidenceRequest(RepoRequest):
    dossiers: Annotated[list[Dossier], Meta(max_length=500)]
    as_of: float  # when the commit was made
    for_reader: bool = False  # the excerpts may be shown to a reader


@get("/checkup", sync_to_thread=True)
def claims(request: OklRequest, repo: FromQuery[str]) -> Claims:
    """The lessons to gather evidence for."""
    with request.service.read() as db:
        repo_id = require_repo(db, request.user, repo, "maintainer").id
        return Claims(claims_of(db, repo_id), recent_merges(db, repo_id))


@post("/checkup", status_code=204, sync_to_thread=True)
def evidence(request: OklRequest, data: JSONBody[EvidenceRequest]) -> None:
    """Hand in what the default branch holds about some lessons."""
    with request.service.write() as db:
        repo = require_repo(db, request.user, data.repo, "maintainer")
        file_dossiers(db, repo.id, data.dossiers, data.as_of, data.for_reader)


@get("/checkup/outdated", sync_to_thread=True)
def outdated(request: OklRequest, repo: FromQuery[str]) -> list[LessonView]:
    """The lessons that the repository's files contradict, the most repeated first."""
    with request.service.read() as db:
        lessons = outdated_lessons(require_repo(db, request.user, repo).id)
        return views_of(db, db.scalars(lessons.order_by(Lesson.seen.desc(), Lesson.id)).all())
