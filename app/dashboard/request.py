"""A browser's request: who sent it, from where, and what they typed."""

import hmac
import re
from functools import partial
from typing import Annotated, Any, TypeVar, get_type_hints
from urllib.parse import urlsplit

import litestar
import msgspec
from anyio import to_thread
from litestar.datastructures import Cookie, MultiDict

from app.dashboard.complaints import complaint
from app.request import OklRequest
from okl.admin.sessions.signing_in import Visitor, visitor_of
from okl.base.errors import Forbidden, Invalid
from okl.platform.store.session import Db
from okl.records.access.principal import Role, require_lesson, require_repo
from okl.records.access.tokens import digest_of
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo

T = TypeVar("T", bound=msgspec.Struct)

REPO = "/r/{owner:str}/{name:str}"
PageNumber = Annotated[int, msgspec.Meta(ge=1, le=10**6)]
# For `opt=`, on the pages that sign people in.
NO_SESSION = {"no_session": True}
get = partial(litestar.get, sync_to_thread=True)
post = partial(litestar.post, status_code=200, sync_to_thread=True)


class PageRequest(OklRequest):
    @property
    def visitor(self) -> Visitor:
        visitor: Visitor = self.state.visitor
        return visitor

    @property
    def sent(self) -> MultiDict[Any]:
        """The form of a POST, or the query of a GET."""
        sent: MultiDict[Any] = self.state.get("form", self.query_params)
        return sent

    @property
    def site(self) -> str:
        return f"{self.url.scheme}://{self.url.netloc}"

    @property
    def csrf_token(self) -> str:
        return hmac.new(self.recall("session").encode(), b"csrf", "sha256").hexdigest()

    def text(self, name: str) -> str:
        return _typed(self.sent.get(name, ""))

    def texts(self, name: str) -> list[str]:
        return [_typed(value) for value in self.sent.getall(name, [])]

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).split("\n") if line.strip()]

    def read(self, kind: type[T], **given: object) -> T:
        """Fill each field from the input of its name. An empty input counts as not given."""
        typed = {name: value for name in kind.__struct_fields__ if (value := self.text(name).strip())}
        try:
            return msgspec.convert(typed | given, kind, strict=False)
        except msgspec.ValidationError as error:
            # It ends "at `$.name`" or "required field `name`", unless it is a struct's own check.
            if not (field := re.search(r"(at `\$\.|required field `)(\w+)[^`]*`$", str(error))):
                raise Invalid(str(error)) from None
            hint = get_type_hints(kind, include_extras=True).get(field[2], Any)
            raise Invalid(complaint(field[2], hint, field[2] not in typed | given)) from None

    def repo(self, db: Db, role: Role = "reader") -> Repo:
        name = "{owner}/{name}".format_map(self.path_params)
        repo = require_repo(db, self.visitor.reading, name)
        self.visitor.principal(role).require(role)
        if role != "reader" and not self.visitor.curates(repo.id):
            raise Forbidden(f"This needs write access to {repo.name}.")
        return repo

    def lesson(self, db: Db, role: Role = "reader", label: str | None = None) -> Lesson:
        label = self.path_params["id"] if label is None else label
        return require_lesson(db, self.visitor.principal(role), label, role)

    def recall(self, name: str) -> str:
        return self.cookies.get(self._cookie_name(name), "")

    def cookie(self, name: str, value: str, seconds: int) -> Cookie:
        """Lax, because GitHub sends people back here from its own site."""
        key = self._cookie_name(name)
        return Cookie(key, value=value, max_age=seconds, httponly=True, secure=self._secure, samesite="lax")

    @property
    def _secure(self) -> bool:
        return self.url.scheme == "https" or (self.service.settings.public_url or "").startswith("https:")

    def _cookie_name(self, name: str) -> str:
        """Cookies ignore ports, so two servers on one machine need names of their own."""
        server = digest_of(f"cookies {self.service.settings.encryption_key}")[:6]
        return f"{'__Host-' * self._secure}okl-{server}-{name}"


async def admit(request: PageRequest) -> None:
    """Runs before every handler of the dashboard."""
    posting, needs_session = request.method == "POST", not request.route_handler.opt.get("no_session")
    if posting and not _from_this_site(request):
        raise Forbidden("This form was sent from another site.")
    if needs_session:
        request.state.visitor = await to_thread.run_sync(_visitor, request)
        request.visitor.acting.require(request.route_handler.opt.get("role", "reader"))
    if posting:
        request.state.form = await request.form()
        if needs_session and not hmac.compare_digest(
            request.text("csrf").encode(), request.csrf_token.encode()
        ):
            raise Forbidden("This form is from an earlier session. Reload the page, and try again.")


def _visitor(request: PageRequest) -> Visitor:
    with request.service.read() as db:
        return visitor_of(db, request.recall("session"))


def _from_this_site(request: PageRequest) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    # Browsers send the header above only over HTTPS and to this machine.
    own = request.url.netloc, urlsplit(request.service.settings.public_url or request.site).netloc
    return "origin" not in request.headers or request.headers["origin"].partition("://")[2] in own


def _typed(value: object) -> str:
    if not isinstance(value, str):
        raise Invalid("A file was sent where text belongs.")
    return value.replace("\r\n", "\n")
