"""What the dashboard answers: a page, or the way on to one with a notice."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

import msgspec
from litestar import MediaType, Response
from litestar.datastructures import Cookie
from litestar.response import Redirect
from msgspec import Struct
from sqlalchemy import select

from app.dashboard.request import PageRequest
from app.dashboard.templating import templates
from okl.admin.github.status import trouble_of
from okl.admin.triage.decisions import UndoReceipt
from okl.base.errors import Unavailable
from okl.base.times import DAY, MINUTE
from okl.platform.store.encryption import decrypt, encrypt
from okl.records.repos.tables import Repo

Reply = Response[Any]
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LONGEST_NOTICE = 400


class Notice(Struct, array_like=True):
    """Shown once, on the next page. It gets there in an encrypted cookie."""

    text: str
    undo: list[UndoReceipt] = []


def page(
    request: PageRequest, template: str, repo: Repo | None = None, *, status: int = 200, **values: object
) -> Response[str]:
    """A page about no repository keeps the last one in the menu."""
    visitor, cookies = request.state.get("visitor"), []
    if repo and request.recall("repo") != str(repo.id):
        cookies.append(request.cookie("repo", str(repo.id), 365 * DAY))
    if visitor and request.recall("notice"):
        cookies.append(request.cookie("notice", "", 0))
    repo = repo or (last_repo(request) if visitor else None)
    html = templates.get_template(f"{template}.html").render(
        request=request,
        visitor=visitor,
        repo=repo,
        base=repo and repo_path(repo),
        curates=bool(visitor and repo and visitor.curates(repo.id)),
        trouble=_trouble(request, repo) if visitor and repo else None,
        notice=_notice(request) if visitor else None,
        **values,
    )
    return Response(html, status_code=status, media_type=MediaType.HTML, headers=HEADERS, cookies=cookies)


def done(
    request: PageRequest, notice: str | Notice = "", to: str = "", cookies: Iterable[Cookie] = ()
) -> Reply:
    """Go on to the form's `back`, to `to`, or back. Our script posts forms, so a refusal loses nothing typed."""
    notice = Notice(notice[:_LONGEST_NOTICE]) if isinstance(notice, str) else notice
    if notice.text:
        sealed = encrypt(request.service.settings, msgspec.json.encode(notice).decode())
        cookies = [*cookies, request.cookie("notice", sealed, MINUTE)]
    if request.method == "POST" and request.text("back"):
        to = own_path(request.text("back"))
    to = to or own_path(re.sub(r"^https?://[^/]*", "", request.headers.get("referer", "")))
    if is_from_script(request):
        return Response({"location": to}, headers=HEADERS, cookies=list(cookies))
    return Redirect(to, status_code=303, headers=HEADERS, cookies=list(cookies))


def failure_page(request: PageRequest, status: int, detail: str) -> Reply:
    if status == 401 and request.method == "GET" and not request.url.path.startswith("/sign-in"):
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return done(request, to="/sign-in" + (f"?{urlencode({'next': wanted})}" if wanted != "/" else ""))
    if status >= 500:
        request.state.pop("visitor", None)  # the menu needs the database
    return page(request, "failure", status=status, code=status, detail=detail)


def is_from_script(request: PageRequest) -> bool:
    return request.headers.get("accept") == MediaType.JSON


def own_path(wanted: str) -> str:
    """Browsers take //host and /\\host for another site."""
    return wanted if re.fullmatch(r"/(?![/\\])[!-~]{0,2000}", wanted) else "/"


def repo_path(repo: Repo) -> str:
    return f"/r/{repo.name}"


def last_repo(request: PageRequest) -> Repo | None:
    """The one that this browser showed last, or else the first that its visitor reaches, and GitHub knows if any."""
    reader, remembered = request.visitor.reading, request.recall("repo")
    repos = select(Repo).order_by(Repo.github_id.is_(None), Repo.id).limit(1)
    repos = repos if reader.repo_ids is None else repos.where(Repo.id.in_(reader.repo_ids))
    number = int(remembered) if re.fullmatch(r"[0-9]{1,15}", remembered) else 0
    with request.service.read() as db:
        return db.scalar(repos.where(Repo.id == number)) or db.scalar(repos)


def _trouble(request: PageRequest, repo: Repo) -> str | None:
    with request.service.read() as db:
        return trouble_of(db, repo.id)


def _notice(request: PageRequest) -> Notice | None:
    if not (sealed := request.recall("notice")):
        return None
    try:
        return msgspec.json.decode(decrypt(request.service.settings, sealed), type=Notice)
    except (Unavailable, ValueError):
        return None
