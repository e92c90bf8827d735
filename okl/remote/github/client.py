"""GitHub's REST API on PyGithub's requester, which here never repeats a request and never sleeps.

PyGithub's own retry sends a POST again after a 502, and its objects fetch whatever attribute is absent.
So we take plain JSON from the requester, and leave trying again to the job that called.
"""

import contextlib
import functools
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any, cast
from urllib.parse import parse_qsl, urlsplit

import msgspec
import requests
import urllib3

from okl.base.errors import Conflict, Unavailable
from okl.base.times import MINUTE
from okl.remote.github.errors import RateLimited, TimedOut, error_for

if TYPE_CHECKING:
    from github.Requester import Requester

# The next version drops `merge_commit_sha`.
API_VERSION = "2022-11-28"
TIMEOUT_SECONDS = 20
PAGE_SIZE = 100
# Smaller pages cure a listing that keeps timing out. Each size divides the one before, so pages line up.
_SMALLER_PAGE = {PAGE_SIZE: 20, 20: 4}
_SMALL_PAGES_LAST = 15 * MINUTE

# At DEBUG, PyGithub logs headers and bodies, and with them tokens.
logging.getLogger("github").setLevel(logging.WARNING)


class Quota(msgspec.Struct, frozen=True):
    remaining: int
    limit: int
    resets_at: float


class Credential:
    """A token, or none, and what this process last heard about its rate limit."""

    is_app = False

    def __init__(self, token: str | None = None) -> None:
        self._token = token
        self.quota: Quota | None = None
        self.paused_until = 0.0
        # By a listing's path: the page size that cured it, and until when to keep to that.
        self.small_pages: dict[str, tuple[int, float]] = {}

    def token(self) -> str | None:
        return self._token

    def discard_token(self) -> bool:
        """Called when GitHub refuses the token. Says whether another can be had."""
        return False


class GitHubResponse(msgspec.Struct, frozen=True):
    status: int
    headers: Mapping[str, str]
    text: str

    @property
    def unchanged(self) -> bool:
        return self.status == 304

    @property
    def etag(self) -> str | None:
        return self.headers.get("etag")

    def link(self, relation: str) -> str | None:
        links = requests.utils.parse_header_links(self.headers.get("link", ""))
        return next((link["url"] for link in links if link.get("rel") == relation), None)

    def json(self) -> Any:
        try:
            return msgspec.json.decode(self.text) if self.text else None
        except msgspec.DecodeError:
            raise Unavailable("GitHub's answer was not JSON. Is its address right?") from None


@functools.lru_cache(maxsize=64)
def _requester(api_url: str, _process: int, _thread: int) -> "Requester":
    """A requester is not safe to share between threads, nor its socket between processes."""
    from github.Requester import Requester  # slow to import, and a server that only listens never needs it

    return Requester(
        auth=None,
        base_url=api_url,
        timeout=TIMEOUT_SECONDS,
        user_agent="okl",
        per_page=PAGE_SIZE,
        verify=True,
        retry=None,
        pool_size=None,
        api_version=API_VERSION,
    )


def _no_netrc(request: requests.PreparedRequest) -> requests.PreparedRequest:
    return request


class GitHubClient:
    """Safe to share between threads. Paths are relative to `prefix`."""

    def __init__(
        self, api_url: str, credential: Credential, prefix: str = "", clock: Callable[[], float] = time.time
    ) -> None:
        self.api_url, self.credential, self._prefix = api_url, credential, prefix
        self._clock = clock
        self.request_count = 0
        self.may_write = True

    def get(self, path: str, /, **query: Any) -> Any:
        return self.request("GET", path, query).json()

    def post(self, path: str, body: Any = None) -> Any:
        return self.request("POST", path, body=body).json()

    def patch(self, path: str, body: Any) -> Any:
        return self.request("PATCH", path, body=body).json()

    def each(self, path: str, key: str | None = None, /, **query: Any) -> Iterator[Any]:
        """Every item of a listing, fetched page by page. `key` names the list where an object wraps it."""
        return self.items_from(self.page(path, query), key)

    def page(self, path: str, query: Mapping[str, Any], etag: str | None = None) -> GitHubResponse:
        """The start of a listing, or of the page that `query` names. It may hold fewer items than asked for."""
        asked = int(query.get("per_page", PAGE_SIZE))
        skipped, size = (int(query.get("page", 1)) - 1) * asked, min(asked, self.page_size(path))
        while True:
            place = {"per_page": size, "page": skipped // size + 1 if skipped else None}
            try:
                reply = self.request("GET", path, {**query, **place}, etag=etag)
            except TimedOut:
                if size not in _SMALLER_PAGE:
                    raise
                size = _SMALLER_PAGE[size]
                continue
            if size < min(asked, self.page_size(path)):
                self.credential.small_pages[self._path_of(path)] = (size, self._clock() + _SMALL_PAGES_LAST)
            return reply

    def next_page(self, reply: GitHubResponse) -> GitHubResponse | None:
        if not (following := reply.link("next")):
            return None
        path, _, query = following.partition("?")
        return self.page(path, dict(parse_qsl(query)))

    def page_size(self, path: str) -> int:
        size, until = self.credential.small_pages.get(self._path_of(path), (PAGE_SIZE, 0))
        return size if self._clock() < until else PAGE_SIZE

    def _path_of(self, path: str) -> str:
        return urlsplit(path if "://" in path else self.api_url + self._prefix + path).path

    def items_from(self, reply: GitHubResponse, key: str | None = None) -> Iterator[Any]:
        """The items of this page and of those after it."""
        while True:
            yield from reply.json()[key] if key else reply.json()
            if not (following := self.next_page(reply)):
                return
            reply = following

    @contextlib.contextmanager
    def download(self, path: str) -> Iterator[IO[bytes]]:
        """Stream what `path` redirects to. The link is signed, so our token is not sent there."""
        link = self.request("GET", path).headers["location"]
        try:
            with requests.get(link, stream=True, timeout=TIMEOUT_SECONDS, auth=_no_netrc) as response:
                if not response.ok:
                    raise error_for(f"GET {path}", response.status_code, {}, "", self._clock())
                response.raw.decode_content, response.raw.auto_close = True, False
                yield cast(IO[bytes], response.raw)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise Unavailable(f"Downloading {path} from GitHub failed: {type(error).__name__}") from None

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        etag: str | None = None,
    ) -> GitHubResponse:
        """`path` may also be a link that GitHub gave. With `etag`, an unchanged reply is free of charge."""
        if method != "GET" and not self.may_write:
            raise Conflict(
                "This okl runs for one command only, and writes nothing to GitHub. Use `okl serve`."
            )
        now = self._clock()
        if now < self.credential.paused_until:
            raise RateLimited(self.credential.paused_until)
        url = path if "://" in path else self._prefix + path
        send = functools.partial(self._send, method, query=query or {}, body=body, etag=etag)
        reply = send(url)
        if reply.status == 401 and self.credential.discard_token():
            reply = send(url)
        if reply.status == 307:  # a write to a repository that was renamed
            reply = send(reply.headers["location"])
        if reply.status < 300 or reply.status in (302, 304):
            return reply
        error = error_for(f"{method} {urlsplit(url).path}", reply.status, reply.headers, reply.text, now)
        if isinstance(error, RateLimited):
            self.credential.paused_until = error.at
        raise error

    def _send(
        self, method: str, url: str, query: Mapping[str, Any], body: Any, etag: str | None
    ) -> GitHubResponse:
        headers = {"Accept": "application/vnd.github+json"}
        if token := self.credential.token():
            headers["Authorization"] = f"Bearer {token}"
        if etag:
            headers["If-None-Match"] = etag
        given = {name: value for name, value in query.items() if value is not None}
        requester = _requester(self.api_url, os.getpid(), threading.get_ident())
        self.request_count += 1
        try:
            reply = GitHubResponse(
                *requester.requestJson(method, url, given, headers, msgspec.to_builtins(body))
            )
        except (requests.RequestException, RuntimeError) as error:  # PyGithub's word for a foreign redirect
            raise Unavailable(f"Could not reach GitHub at {self.api_url}: {type(error).__name__}") from None
        if "x-ratelimit-reset" in reply.headers:
            remaining, limit, reset = (
                int(float(reply.headers[f"x-ratelimit-{name}"])) for name in ("remaining", "limit", "reset")
            )
            self.credential.quota = Quota(remaining, limit, reset)
        return reply
