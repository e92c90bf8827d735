"""Let a command work on this machine's store, when no server is named and none is running."""
# `okl list` imports this, and starts faster without pathlib.
# ruff: noqa: PTH110, PTH118, PTH123

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from okl.base.errors import Invalid, NotFound, OklError, Unavailable
from okl.base.home import home
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local.client.config import OWN_SERVER, Config
from okl.local.client.http import Client

_LESSON_ROUTES = ("/lessons", "/proposals", "/unsure")


def names_a_server(config: Config) -> bool:
    """Other than this machine's store. `okl serve` logs its user in with the store's own admin token."""
    if os.environ.get("OKL_URL") or os.environ.get("OKL_TOKEN"):
        return True
    if not config.has_token:
        return config.url != OWN_SERVER
    with suppress(OSError), open(os.path.join(home(), "secrets", "admin-token")) as file:
        return not (config.url.startswith("http://127.0.0.1:") and file.read().strip() == config.token)
    return True


class LocalStore:
    """Behind a temporary server, which starts with the first request that finds no other."""

    def __init__(self, stack: ExitStack, learns: bool, may_create: bool) -> None:
        self.server: tuple[str, str] | None = None
        self.outdates_rulebook = False
        self._is_changed = False
        self._stack, self._learns, self._may_create = stack, learns, may_create

    def stand_in(self, config: Config, method: str, path: str) -> tuple[str, str] | None:
        if names_a_server(config):
            return None
        if self.server is None:
            self._open(config)
        if method != "GET" and not self._is_changed:
            self._is_changed = True
            # They are listed first, because the change may erase one.
            self._stack.callback(_renew_snapshots, config, Client(config).get("/repos"))
        self.outdates_rulebook |= method != "GET" and path.startswith(_LESSON_ROUTES) and config.has_rulebook
        return self.server

    def _open(self, config: Config) -> None:
        exists = os.path.exists(os.path.join(home(), "okl.db")) and not os.environ.get("OKL_DATABASE_URL")
        if not (exists or self._may_create):
            raise _nothing_here(config)
        from okl.cli.committing import hand_in_rulebook
        from okl.cli.launch import sibling

        # It would be stopped in the middle of a question, so it gets no reader of its own.
        reader = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OKL_LLM_")}
        self._stack.callback(os.environ.update, reader)
        self.server = self._stack.enter_context(sibling("app.server").temporary_server(self._learns))
        if config.has_rulebook and not (self._may_create or self._learns or config.is_about_another_repo):
            try:
                Client(config).get("/repo", repo=config.repo)
            except NotFound:  # the rulebook's ids would name another repository's lessons
                raise _nothing_here(config) from None
            with suppress(Invalid):  # the gate and an export say what is wrong with it
                hand_in_rulebook(Client(config))  # edits may have been committed since


@contextmanager
def local_store(*, learns: bool = False, may_create: bool = False) -> Iterator[LocalStore]:
    """Within this, every client falls back on the store. Only for a command that `learns` does it read GitHub."""
    with ExitStack() as stack:
        stack.callback(setattr, Client, "stand_in", Client.stand_in)
        store = LocalStore(stack, learns, may_create)
        Client.stand_in = store.stand_in
        yield store
    if store.outdates_rulebook:
        print("To pass this on to agents and the gate, run `okl export rulebook`.", file=sys.stderr)


def _renew_snapshots(config: Config, repos: list[str]) -> None:
    """Hooks and the gate go by those that `okl serve` left, and cannot reach the store to renew them."""
    from okl.local.agents.briefings import refresh_snapshots
    from okl.local.client.snapshot import GATE_SNAPSHOT, SNAPSHOT, snapshot_tag

    for its in (Config(config.root, repo) for repo in repos):
        if any(snapshot_tag(its, name) is not None for name in (SNAPSHOT, GATE_SNAPSHOT)):
            with suppress(OklError):  # an erased repository's are deleted
                refresh_snapshots(its)


def _nothing_here(config: Config) -> Unavailable:
    edit = f" To change a committed rule, edit {RULEBOOK_FILE}." * config.has_rulebook
    return Unavailable(
        "No lessons are stored here yet. Run `okl learn` or `okl serve`, "
        f"or `okl login URL` for your team's server.{edit}"
    )
