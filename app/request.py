"""The request that handlers get, and the guard that every route passes."""

from typing import Any

from anyio import to_thread
from litestar import Request
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from okl.base.errors import Unauthenticated
from okl.platform.service import Service
from okl.records.access.principal import Principal
from okl.records.access.tokens import ADMIN, digest_of, holder_of, is_admin_token

# For `opt=`, on a route that is open to all or that checks its callers in a way of its own.
NO_TOKEN = {"no_token": True}


class OklRequest(Request[Principal, None, Any]):
    """`user` is the caller."""

    @property
    def service(self) -> Service:
        service: Service = self.app.state.service
        return service


async def require_token(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    if handler.opt.get("no_token"):
        return
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not (secret := secret.strip()):
        raise Unauthenticated("This needs a token, sent as `Authorization: Bearer ...`.")
    service: Service = connection.app.state.service
    if is_admin_token(service.settings, secret):
        connection.scope["user"] = ADMIN
    elif service.engine.dialect.name == "sqlite":  # a reader there never waits, and a thread would cost more
        connection.scope["user"] = holder_of(service.engine, digest_of(secret))
    else:
        connection.scope["user"] = await to_thread.run_sync(holder_of, service.engine, digest_of(secret))
