"""Answer a short briefing at once. Routing it and handing it to a thread would take as long as ranking does.

Whatever cannot be answered so, every refusal included, goes on to the API as it came.
"""

from contextlib import suppress

import msgspec
from litestar.types import ASGIApp, Receive, ReceiveMessage, Scope, Send

from app.request import bearer_in, principal_of
from okl.base.errors import OklError
from okl.platform.service import Service
from okl.serve.briefing import serving
from okl.serve.briefing.indexes import WouldWait

_LONGEST_BODY, _LARGEST_BUDGET = 4000, 2000
_decode = msgspec.json.Decoder(serving.Request).decode


def with_shortcut(app: ASGIApp, service: Service) -> ASGIApp:
    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != "/api/v1/brief" or scope.get("method") != "POST":
            return await app(scope, receive, send)
        first = await receive()
        if (
            first["type"] == "http.request"
            and not first["more_body"]
            and (body := _reply(service, scope, first["body"]))
        ):
            scope["path_template"] = scope["path"]
            headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            return await send({"type": "http.response.body", "body": body, "more_body": False})
        unread = [first]

        async def again() -> ReceiveMessage:
            return unread.pop() if unread else await receive()

        return await app(scope, again, send)

    # A reader of SQLite never waits. One of PostgreSQL does, and would hold up every other request.
    return handle if service.engine.dialect.name == "sqlite" else app


def _reply(service: Service, scope: Scope, body: bytes) -> bytes | None:
    if len(body) <= _LONGEST_BODY:
        with suppress(OklError, WouldWait, ValueError, RecursionError):
            principal, asked = principal_of(service, bearer_in(scope)), _decode(body)
            is_words = not (asked.paths or asked.diff or asked.error or asked.fingerprint or asked.checklist)
            if is_words and asked.budget <= _LARGEST_BUDGET:
                return msgspec.json.encode(serving.brief(service, principal, asked, may_wait=False))
    return None
