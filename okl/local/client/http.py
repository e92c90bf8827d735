"""Call the server. Redirects are never followed, so a token goes nowhere else."""

from __future__ import annotations

import json

from okl.base.errors import OklError, Unauthenticated, Unavailable
from okl.local.client.config import Config
from okl.local.client.wire import exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, ClassVar


class Client:
    # Gives another address and token for a request that found no server. Hooks and the gate never set it.
    stand_in: ClassVar[Callable[[Config, str, str], tuple[str, str] | None] | None] = None

    def __init__(self, config: Config, timeout: float = 60) -> None:
        self.config = config
        self.timeout = timeout

    def get(self, path: str, **query: object) -> Any:
        return self.call("GET", path, **query)

    def post(self, path: str, body: object = None, **query: object) -> Any:
        return self.call("POST", path, {} if body is None else body, **query)

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        """`path` is under /api/v1. Query values of None are left out."""
        _, _, reply = self.send(method, path, None if body is None else json.dumps(body).encode(), query)
        try:
            return json.loads(reply) if reply else None
        except ValueError:
            raise Unavailable(f"{self.config.url} did not answer as an okl server does.") from None

    def send(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        query: dict[str, object] | None = None,
        headers: dict[str, str] | None = None,
    ) -> tuple[int, dict[str, str], bytes]:
        """Status, lower-case headers and body of a 2xx or 304. Anything else is raised as its OklError."""
        url, target = self.config.url, f"/api/v1{path}{_query_string(query)}"

        def ask(server: str, token: str) -> tuple[int, dict[str, str], bytes]:
            sent = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", **(headers or {})}
            return exchange(method, server + target, sent, body or b"", self.timeout)

        try:
            try:
                status, found, content = ask(url, self.config.token)
            except (Unauthenticated, ConnectionRefusedError):  # so nothing has been sent
                if not (other := Client.stand_in and Client.stand_in(self.config, method, path)):
                    raise
                status, found, content = ask(*other)
        except (OSError, ValueError) as error:
            raise Unavailable(f"The okl server at {url} cannot be reached: {error}.") from None
        if status >= 300 and status != 304:
            raise _refusal(url, status, content)
        return status, found, content


def _query_string(query: dict[str, object] | None) -> str:
    if not (given := {name: value for name, value in (query or {}).items() if value is not None}):
        return ""
    from urllib.parse import urlencode

    return f"?{urlencode(given, doseq=True)}"


def _refusal(url: str, status: int, content: bytes) -> OklError:
    try:
        detail = str(json.loads(content)["detail"])
    except (ValueError, KeyError, TypeError):
        return Unavailable(f"{url} answered {status}, and not as an okl server does.")
    kind = next((kind for kind in OklError.__subclasses__() if kind.status == status), None)
    return (kind or (Unavailable if status >= 500 else OklError))(detail)
