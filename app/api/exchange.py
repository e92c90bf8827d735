"""Import and export a repository's lessons."""

from typing import Annotated

from litestar import MediaType, get, post
from litestar.params import FromQuery, JSONBody
from litestar.response import Stream
from msgspec import Meta

from app.request import OklRequest
from app.request_types import RepoRequest
from okl.admin.exchange.archive import write_archive
from okl.admin.exchange.importing import import_files
from okl.admin.exchange.jobs import admit_waiting
from okl.base.fields import Name
from okl.engine.exchange.values import LARGEST_IMPORT, Choices, File, ImportReport
from okl.records.access.principal import require_repo


class ImportRequest(Choices, kw_only=True):
    repo: Name
    files: Annotated[list[File], Meta(max_length=1000)]
    apply: bool = False


# Quoting a JSON file inside JSON makes it grow.
@post("/import", status_code=200, sync_to_thread=True, request_max_body_size=LARGEST_IMPORT * 3 // 2)
def import_lessons(request: OklRequest, data: JSONBody[ImportRequest]) -> ImportReport:
    """Preview files or, with `apply`, import them: all or nothing, and never twice."""
    return import_files(request.service, request.user, data.repo, data.files, data.apply, data)


@post("/import/finish", status_code=204, sync_to_thread=True)
def finish_import(request: OklRequest, data: JSONBody[RepoRequest]) -> None:
    """Answers once the lessons of an imported export, which jobs bring in, are all listed."""
    with request.service.read() as db:
        found = require_repo(db, request.user, data.repo, "reader")
    admit_waiting(request.service, found.id)


@get("/export", sync_to_thread=True, media_type=MediaType.JSON)
def export_lessons(request: OklRequest, repo: FromQuery[str]) -> Stream:
    """Every lesson, with its sources, signals, history and detector. It holds untrusted words too."""
    with request.service.read() as db:
        found = require_repo(db, request.user, repo, "maintainer")
    return Stream(write_archive(request.service, found), media_type=MediaType.JSON)
