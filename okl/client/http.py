"""Call the server. Redirects are never followed, so a token goes nowhere else."""

import json
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import IO, Any
from urllib.parse import urlencode, urlsplit

from okl.client.config import Config
from okl.errors import OklError, Unavailable


class Client:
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
        body: bytes | IO[bytes] | None = None,
        query: dict[str, object] | None = None,
        headers: dict[str, str] | None = None,
    ) -> tuple[int, dict[str, str], bytes]:
        """Status, lower-case headers and body of a 2xx or 304. Anything else is raised as its OklError."""
        url = self.config.url
        headers = {
            "Authorization": f"Bearer {self.config.token}",
            "Content-Type": "application/json",
            **(headers or {}),
        }
        given = urlencode(
            {name: value for name, value in (query or {}).items() if value is not None}, doseq=True
        )
        address = urlsplit(url)
        try:
            kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
            connection = kind(address.netloc, timeout=self.timeout)
            try:
                connection.request(
                    method, f"{address.path}/api/v1{path}{'?' * bool(given)}{given}", body, headers
                )
                reply = connection.getresponse()
                content = reply.read()
            finally:
                connection.close()
        except (OSError, HTTPException, ValueError) as error:
            cause = error if isinstance(error, OSError) else type(error).__name__
            raise Unavailable(f"The okl server at {url} cannot be reached: {cause}.") from None
        if reply.status >= 300 and reply.status != 304:
            raise _refusal(url, reply.status, content)
        return reply.status, {name.lower(): value for name, value in reply.getheaders()}, content


def _refusal(url: str, status: int, content: bytes) -> OklError:
    try:
        detail = str(json.loads(content)["detail"])
    except (ValueError, KeyError, TypeError):
        return Unavailable(f"{url} answered {status}, and not as an okl server does.")
    kind = next((kind for kind in OklError.__subclasses__() if kind.status == status), None)
    return (kind or (Unavailable if status >= 500 else OklError))(detail)
