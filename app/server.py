"""`okl serve`: start the service, say how to use it, and run until told to stop."""

import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from app.application import create_app
from app.metrics import timed
from app.shortcut import with_shortcut
from okl.admin.sessions.signing_in import LINK_MINUTES, issue_link
from okl.base.errors import Unavailable
from okl.local.client.logins import read_logins, save_login
from okl.platform.service import Service
from okl.platform.settings import secret_path
from okl.platform.store.lookup import keeping_a_connection
from okl.serve.briefing.indexes import warm_up
from okl.wiring.startup import start_service
from workers.runtime import finishing_own_jobs, running_jobs


def serve(host: str, port: int) -> None:
    service = start_service()
    listener = _listen(host, port)
    url = _local_url(host, listener.getsockname()[1])
    server = _server(service)
    # Uvicorn raises the signal again once it has stopped. As an exit, that lets running jobs finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    sys.setswitchinterval(0.0005)  # a request should not wait 5 ms at a time behind a busy worker thread
    gc.freeze()
    with running_jobs(service), keeping_a_connection(service.engine):
        if not os.environ.get("OKL_ADMIN_TOKEN"):
            _sign_in_locally(service, url)
        print(_welcome(service, url), flush=True)
        threading.Thread(target=warm_up, args=(service,), daemon=True).start()
        server.run([listener])


@contextmanager
def temporary_server(learns: bool) -> Iterator[tuple[str, str]]:
    """The service on a free loopback port, while one command needs it. Gives its address and token.

    It never writes to GitHub, and reads from it only if it `learns`.
    """
    service, listener = start_service(), _listen("127.0.0.1", 0)
    service.may_post = False
    server = _server(service)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with running_jobs(service) if learns else finishing_own_jobs(service):
        thread.start()
        try:
            yield _local_url(*listener.getsockname()), service.settings.admin_token
        finally:
            server.should_exit = True
            thread.join()
    service.close()


def _server(service: Service) -> uvicorn.Server:
    quiet: dict[str, Any] = {"log_config": None, "access_log": False, "server_header": False}
    app = timed(with_shortcut(create_app(service), service))
    return uvicorn.Server(uvicorn.Config(app, timeout_graceful_shutdown=10, **quiet))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise Unavailable(
            f"okl cannot listen on {host}, port {port}: {error}. Choose another with --port."
        ) from None


def _local_url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _sign_in_locally(service: Service, url: str) -> None:
    """The command line on this machine works at once, unless its user has logged in to another server."""
    default, tokens = read_logins()
    token = service.settings.admin_token
    for earlier in [each for each in tokens if tokens[each] == token]:
        save_login(earlier, None)
    save_login(url, token, make_default=default is None or tokens.get(default) == token)


def _welcome(service: Service, url: str) -> str:
    settings = service.settings

    def whereabouts(name: str) -> str:
        variable = f"OKL_{name.upper()}"
        return f"set by {variable}" if os.environ.get(variable) else f"in {secret_path(settings, name)}"

    database = "PostgreSQL" if service.engine.dialect.name == "postgresql" else f"SQLite in {settings.home}"
    public_url = (settings.public_url or url).rstrip("/")
    with service.write() as db:
        link = public_url + issue_link(db, settings.admin_token)
    return f"""okl is running at {url}
  Data:           {database}; jobs run {"on Celery workers" if settings.redis_url else "in this process"}
  Admin token:    {whereabouts("admin_token")}
  Webhook secret: {whereabouts("webhook_secret")}
  Webhook:        {public_url}/webhooks/github

Sign in to the dashboard. The link works once, within {LINK_MINUTES} minutes; `okl dashboard` prints another.
  {link}

Next, in another terminal:
  okl learn     in a checkout, to learn a rulebook from its reviews
  okl init      in a checkout, to brief its coding agents and gate its pushes
  okl status    to see what has been learned; on another machine, `okl login` first"""
