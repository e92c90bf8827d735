"""Every failure becomes `{status_code, detail}`, or a page for a browser. The detail names the cause."""

import logging
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException
from sqlalchemy.exc import InterfaceError, OperationalError, TimeoutError

from app.dashboard.replies import failure_page, is_from_script
from app.dashboard.request import PageRequest
from okl.base.errors import OklError

_FOR_PROGRAMS = ("/api/", "/webhooks/", "/healthz", "/metrics", "/schema")

log = logging.getLogger(__name__)


def explain_failure(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    status, detail = describe(error)
    if not request.scope["path"].startswith(_FOR_PROGRAMS) and not is_from_script(
        visit := PageRequest(request.scope)
    ):
        return failure_page(visit, status, detail)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else getattr(error, "headers", None)
    return Response({"status_code": status, "detail": detail}, status_code=status, headers=headers)


def describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, OklError):
        return error.status, str(error)
    if isinstance(error, HTTPException) and error.status_code < 500:
        problems = error.extra if isinstance(error.extra, list) else []
        named = "; ".join(f"{each.get('key', 'body')}: {each.get('message')}" for each in problems)
        return error.status_code, f"The request is not valid. {named}" if named else error.detail
    if isinstance(error, RecursionError | UnicodeError):
        return 400, "The request is nested too deeply, or is not UTF-8."
    if isinstance(error, OperationalError | InterfaceError | TimeoutError):
        log.error("The database is unavailable: %s", getattr(error, "orig", error))
        return 503, "The database is unavailable, so nothing was stored. Try again."
    log.error("A request failed", exc_info=error)
    return 500, "okl failed on this request. Its log has the cause."
