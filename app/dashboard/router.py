"""Mount the pages. Cookies, CSRF checks and the content policy apply here, and nowhere else."""

from typing import cast

from litestar import Router
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router
from litestar.types import BeforeRequestHookHandler

from app.dashboard import pages
from app.dashboard.request import PageRequest, admit
from app.dashboard.templating import STATIC
from app.request import NO_TOKEN, handlers_in
from okl.base.times import DAY

_PAGES = (
    "curation",
    "exchange",
    "lessons",
    "overview",
    "queue",
    "repo_settings",
    "rulebook",
    "sign_in",
    "trial",
)
_ADMIN_PAGES = ("operations", "setup", "tokens")


def dashboard_routers() -> list[Router]:
    for_admins = Router("/", route_handlers=handlers_in(pages.__name__, _ADMIN_PAGES), opt={"role": "admin"})
    return [
        Router(
            "/",
            route_handlers=[*handlers_in(pages.__name__, _PAGES), for_admins],
            before_request=cast(BeforeRequestHookHandler, admit),
            request_class=PageRequest,
            opt=NO_TOKEN,
            include_in_schema=False,
        ),
        create_static_files_router(
            "/static", [STATIC], opt=NO_TOKEN, cache_control=CacheControlHeader(max_age=30 * DAY)
        ),
    ]
