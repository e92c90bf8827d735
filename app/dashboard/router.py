"""Mount the pages. Cookies, CSRF checks and the content policy apply here, and nowhere else."""

import pkgutil
from importlib import import_module
from typing import cast

from litestar import Router
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router
from litestar.types import BeforeRequestHookHandler

from app.dashboard import pages
from app.dashboard.templating import STATIC
from app.dashboard.visit import Visit, admit
from app.request import NO_TOKEN
from okl.times import DAY


def dashboard_routers() -> list[Router]:
    modules = [
        import_module(f"{pages.__name__}.{each.name}") for each in pkgutil.iter_modules(pages.__path__)
    ]
    return [
        Router(
            "/",
            route_handlers=[route for module in modules for route in module.routes],
            before_request=cast(BeforeRequestHookHandler, admit),
            request_class=Visit,
            opt=NO_TOKEN,
            include_in_schema=False,
        ),
        create_static_files_router(
            "/static", [STATIC], opt=NO_TOKEN, cache_control=CacheControlHeader(max_age=30 * DAY)
        ),
    ]
