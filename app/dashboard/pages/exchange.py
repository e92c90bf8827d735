"""Import lessons from files, and export them."""

import json

import msgspec
from litestar import MediaType
from litestar.datastructures import UploadFile
from litestar.response import Stream

from app.dashboard.replies import HEADERS, Reply, done, page, repo_path
from app.dashboard.request import REPO, PageRequest, get, post
from app.dashboard.templating import counted
from okl.admin.exchange.archive import write_archive
from okl.admin.exchange.importing import import_files
from okl.admin.exchange.memory import memories
from okl.base.errors import Invalid
from okl.engine.exchange.decoding import text_of
from okl.engine.exchange.values import LARGEST_IMPORT, Choices, File


@get(f"{REPO}/import")
def form(request: PageRequest) -> Reply:
    with request.service.read() as db:
        repo = request.repo(db, "maintainer")
        return page(request, "import", repo, report=None, followed=memories(db, repo.id))


@post(f"{REPO}/import", request_max_body_size=LARGEST_IMPORT)
def import_lessons(request: PageRequest) -> Reply:
    with request.service.read() as db:
        repo = request.repo(db, "maintainer")
    uploads = [
        each for each in request.sent.getall("files", []) if isinstance(each, UploadFile) and each.filename
    ]
    if not uploads:
        raise Invalid("Choose at least one file.")
    files = [_file(upload, request.text("folder")) for upload in uploads]
    apply = "apply" in request.sent
    choices = _choices(request) if apply else Choices()
    report = import_files(request.service, request.visitor.acting, repo.name, files, apply, choices)
    if report.applied:
        notice = f"Imported {counted(report.new, 'lesson')}" + (
            f", and changed {report.changed:,}." if report.changed else "."
        )
        return done(request, notice, f"{repo_path(repo)}/lessons")
    return page(request, "import", repo, report=report, followed={}, answers=json.dumps(report.answers))


@get(f"{REPO}/export")
def export_lessons(request: PageRequest) -> Stream:
    with request.service.read() as db:
        repo = request.repo(db, "maintainer")
    saved_as = {"Content-Disposition": f'attachment; filename="{repo.name.replace("/", "-")}-lessons.json"'}
    return Stream(write_archive(request.service, repo), media_type=MediaType.JSON, headers=HEADERS | saved_as)


def _file(upload: UploadFile, folder: str) -> File:
    """A browser does not say where a file was, and a nested rule file applies only to its folder."""
    name = f"{folder.strip().strip('/')}/{upload.filename}".removeprefix("/")
    return File(name, text_of(name, upload.file.read()))


def _choices(request: PageRequest) -> Choices:
    """The preview's own answers come back with it, so nothing is asked again. A browser sends only ticked boxes."""
    ticked, offered = set(request.texts("tick")), set(request.text("ticked").split())
    ticks = dict.fromkeys(offered - ticked, False) | dict.fromkeys(ticked - offered, True)
    try:
        answers = msgspec.json.decode(request.text("answers") or "{}", type=dict[str, str])
    except msgspec.DecodeError:
        raise Invalid("The preview was damaged. Preview the files again.") from None
    return Choices(ticks=ticks, answers=answers, reader="none" if request.text("answers") else "server")
