"""Mount the pages. Cookies, CSRF checks and the content policy apply here, and nowhere else."""

from typing import cast

from litestar import Router
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router
from litestar.types import BeforeRequestHookHandler

from app.dashboard.pages import (
    curation,
    exchange,
    lessons,
    operations,
    overview,
    queue,
    repo_settings,
    rulebook,
    setup,
    sign_in,
    tokens,
    trial,
)
from app.dashboard.request import PageRequest, admit
from app.dashboard.templating import STATIC
from app.request import NO_TOKEN
from okl.base.times import DAY

_PAGES = (
    curation,
    exchange,
    lessons,
    operations,
    overview,
    queue,
    repo_settings,
    rulebook,
    setup,
    sign_in,
    tokens,
    trial,
)


def dashboard_routers() -> list[Router]:
    return [
        Router(
            "/",
            route_handlers=[route for module in _PAGES for route in module.routes],
            before_request=cast(BeforeRequestHookHandler, admit),
            request_class=PageRequest,
            opt=NO_TOKEN,
            include_in_schema=False,
        ),
        create_static_files_router(
            "/static", [STATIC], opt=NO_TOKEN, cache_control=CacheControlHeader(max_age=30 * DAY)
        ),
    ]
