"""The request that handlers get, and the guard that every route passes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from anyio import to_thread
from litestar import Request
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler, HTTPRouteHandler
from litestar.types import Scope

from okl.base.errors import Unauthenticated
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, Role, require_lesson
from okl.records.access.tokens import ADMIN, digest_of, holder_of, is_admin_token
from okl.records.lessons.tables import Lesson

# For `opt=`, on a route that is open to all or that checks its callers in a way of its own.
NO_TOKEN = {"no_token": True}


class OklRequest(Request[Principal, None, Any]):
    """`user` is the caller."""

    @property
    def service(self) -> Service:
        service: Service = self.app.state.service
        return service

    @contextmanager
    def curating(self, lesson_id: str, role: Role = "maintainer") -> Iterator[tuple[Db, Lesson]]:
        with self.service.write() as db:
            yield db, require_lesson(db, self.user, lesson_id, role)


async def require_token(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    if handler.opt.get("no_token"):
        return
    service, secret = connection.app.state.service, bearer_in(connection.scope)
    # A reader of SQLite never waits, and a thread would cost more.
    if service.engine.dialect.name == "sqlite" or is_admin_token(service.settings, secret):
        connection.scope["user"] = principal_of(service, secret)
    else:
        connection.scope["user"] = await to_thread.run_sync(principal_of, service, secret)


def bearer_in(scope: Scope) -> str:
    given = next((value for name, value in scope["headers"] if name == b"authorization"), b"")
    scheme, _, secret = given.decode("latin-1").partition(" ")
    if scheme.lower() != "bearer" or not (secret := secret.strip()):
        raise Unauthenticated("This needs a token, sent as `Authorization: Bearer ...`.")
    return secret


def principal_of(service: Service, secret: str) -> Principal:
    return ADMIN if is_admin_token(service.settings, secret) else holder_of(service.engine, digest_of(secret))


def handlers_in(package: str, modules: Iterable[str]) -> list[HTTPRouteHandler]:
    """Every handler of the named modules."""
    defined = (vars(import_module(f"{package}.{name}")).values() for name in modules)
    return [each for values in defined for each in values if isinstance(each, HTTPRouteHandler)]
