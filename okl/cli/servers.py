"""A server for a command that must work with nothing else set up."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from okl.base.errors import Unauthenticated, Unavailable
from okl.cli.launch import sibling
from okl.cli.options import connect
from okl.local.client.config import Config
from okl.local.client.http import Client


class TemporaryClient(Client):
    """Of a server that stops when the command ends."""


@contextmanager
def any_server(repo: str | None = None) -> Iterator[Client]:
    """If no server was named and none is running here, one is started for as long as this takes."""
    client = connect(repo)
    try:
        client.get("/whoami")
    except (Unavailable, Unauthenticated):
        if os.environ.get("OKL_URL") or not client.config.url.startswith("http://127.0.0.1:"):
            raise
    else:
        yield client
        return
    # It would be stopped in the middle of a question, so it gets no reader of its own.
    before = dict(os.environ)
    for name in [name for name in before if name.startswith("OKL_LLM_")]:
        del os.environ[name]
    try:
        with sibling("app.server").temporary_server() as (url, token):
            os.environ.update(OKL_URL=url, OKL_TOKEN=token)
            yield TemporaryClient(Config(repo=repo))
    finally:
        os.environ.clear()
        os.environ.update(before)
