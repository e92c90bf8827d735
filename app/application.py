"""Put the Litestar app together."""

from importlib.metadata import version

from litestar import Litestar, Router
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme

from app.dashboard.router import dashboard_routers
from app.errors import explain_failure
from app.health import health
from app.metrics import metrics
from app.request import OklRequest, handlers_in, require_token
from app.webhook import Committer, receive_delivery
from okl.platform.service import Service

LARGEST_REQUEST = 32 * 1024 * 1024
_API = (
    "briefings",
    "checkup",
    "ci",
    "detectors",
    "erasure",
    "exchange",
    "gate",
    "github",
    "jobs",
    "lessons",
    "proofs",
    "proposals",
    "reader",
    "replay",
    "repos",
    "review",
    "rulebook",
    "sign_in_links",
    "status",
    "tokens",
    "unsure",
)


def create_app(service: Service) -> Litestar:
    return Litestar(
        route_handlers=[
            health,
            metrics,
            receive_delivery,
            Router("/api/v1", route_handlers=handlers_in("app.api", _API)),
            *dashboard_routers(),
        ],
        guards=[require_token],
        request_class=OklRequest,
        request_max_body_size=LARGEST_REQUEST,
        exception_handlers={Exception: explain_failure},
        state=State({"service": service, "committer": Committer(service)}),
        logging_config=None,
        openapi_config=OpenAPIConfig(
            title="okl",
            version=version("okl"),
            use_handler_docstrings=True,
            render_plugins=[JsonRenderPlugin()],  # the viewers would load scripts from other sites
            components=Components(security_schemes={"token": SecurityScheme(type="http", scheme="bearer")}),
            security=[{"token": []}],
        ),
    )
