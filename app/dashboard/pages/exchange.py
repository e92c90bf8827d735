"""Import lessons from files, and export them."""

from litestar import MediaType
from litestar.datastructures import UploadFile
from litestar.response import Stream

from app.dashboard.replies import HEADERS, Reply, done, page, repo_path
from app.dashboard.request import REPO, PageRequest, get, post
from app.dashboard.templating import counted
from okl.admin.exchange.archive import write_archive
from okl.admin.exchange.importing import import_files
from okl.base.errors import Invalid
from okl.engine.exchange.values import LARGEST_IMPORT, File


@get(f"{REPO}/import")
def form(request: PageRequest) -> Reply:
    with request.service.read() as db:
        return page(request, "import", request.repo(db, "maintainer"), report=None)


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
    report = import_files(request.service, request.visitor.acting, repo.name, files, "apply" in request.sent)
    if report.applied:
        notice = f"Imported {counted(report.new, 'lesson')}. They appear as okl works through them."
        return done(request, notice, f"{repo_path(repo)}/lessons")
    return page(request, "import", repo, report=report)


@get(f"{REPO}/export")
def export_lessons(request: PageRequest) -> Stream:
    with request.service.read() as db:
        repo = request.repo(db, "maintainer")
    saved_as = {"Content-Disposition": f'attachment; filename="{repo.name.replace("/", "-")}-lessons.json"'}
    return Stream(write_archive(request.service, repo), media_type=MediaType.JSON, headers=HEADERS | saved_as)


def _file(upload: UploadFile, folder: str) -> File:
    """A browser does not say where a file was, and a nested rule file applies only to its folder."""
    name = f"{folder.strip().strip('/')}/{upload.filename}".removeprefix("/")
    try:
        return File(name, upload.file.read().decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8, and try again.") from None


routes = [form, import_lessons, export_lessons]
