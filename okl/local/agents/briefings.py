"""Briefings for a checkout: from the server or else the snapshot and the rulebook, and checked against the files."""

from __future__ import annotations

import os
import sys
import time

from okl.base.errors import Forbidden, Invalid, OklError, TooLarge, Unavailable
from okl.base.home import write_private
from okl.engine.briefing.page import marked
from okl.local.agents.checkout import current_branch
from okl.local.agents.deadline import hook_seconds, within
from okl.local.agents.edits import text_of
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.snapshot import (
    SNAPSHOT,
    forget_snapshots,
    refresh_snapshot,
    snapshot_path,
    snapshot_tag,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_MEGABYTE = 1_000_000
# Decoding cannot be interrupted, so a hook starts on no more than it can finish.
_BYTES_FOR_EACH_SECOND = 30 * _MEGABYTE


class Briefings:
    """Once the server has failed, `outage` says how, and it is not waited for again."""

    def __init__(self, config: Config, channel: str, patience: float) -> None:
        self.config = config
        self.outage = ""
        self.refused = False  # it answered, but not to this token
        self.is_missed = False  # the committed rulebook does not make up for the outage
        self._channel = channel
        self._patience = patience

    def ask(self, **request: object) -> dict[str, Any]:
        """`lessons` and `notices`, as in the API. Raises Unavailable with nothing to brief from."""
        root = self.config.root
        request |= {"repo": self.config.repo, "branch": current_branch(root), "channel": self._channel}
        reply = self.from_server(lambda: self._brief(request))
        if reply is None or (reply.get("revision") == "" and self.config.has_rulebook):
            reply = self._without_server(request)
        elif reply.get("revision"):
            _refresh_later(self.config, reply["revision"])
        if root and reply["lessons"]:
            from okl.local.agents.citations import checked

            reply["lessons"] = checked(reply["lessons"], root)
            _mark_drift(self.config, root, reply["lessons"])
        return reply

    def from_server(self, call: Callable[[], T]) -> T | None:
        try:
            return None if self.outage else within(self._patience, call)
        except (Invalid, TooLarge):
            raise
        except OklError as error:
            self.outage, self.refused = str(error), not isinstance(error, Unavailable)
        except TimeoutError:
            self.outage = f"The okl server at {self.config.url} did not answer in {self._patience:g} s."
        return None

    def _brief(self, request: dict[str, object]) -> dict[str, Any]:
        """An erased repository is unknown to the server, and beyond every token that named it."""
        try:
            reply: dict[str, Any] = Client(self.config, self._patience).post("/brief", request)
        except Forbidden:
            if not request.get("checklist"):  # which takes a higher role
                forget_snapshots(self.config)
            raise
        if reply.get("revision") == "":
            forget_snapshots(self.config)
        return reply

    def _without_server(self, request: dict[str, object]) -> dict[str, Any]:
        size = _snapshot_size(self.config)
        if self._channel == "hook" and size > hook_seconds() * _BYTES_FOR_EACH_SECOND:
            raise Unavailable(f"{self.outage} The snapshot is too large to read within OKL_HOOK_SECONDS.")
        from okl.local.briefer.asking import brief_here

        # Only hooks come often enough to leave a process behind.
        may_start = self._channel == "hook" and bool(self.config.has_rulebook or size)
        if not (reply := brief_here(self.config, request, self._patience, may_start)):
            raise Unavailable(f"{self.outage} There is no snapshot on this machine either.")
        confirmed_at, notices = reply.pop("confirmed_at"), []
        self.is_missed = confirmed_at is not None or (self.refused and self.config.has_token)
        if confirmed_at is not None:
            when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(confirmed_at))
            notices.append(f"{self.outage} Used the snapshot of {when}.")
        elif self.is_missed:
            notices.append(f"{self.outage} Used the committed rulebook.")
        return reply | {"notices": [*notices, *reply["notices"]]}


def _mark_drift(config: Config, root: str, lessons: list[dict[str, Any]]) -> None:
    """The server knows only of the default branch."""
    proven = text_of(os.path.join(root, ".okl", "proofs.toml"))
    if suspects := {each["id"]: each for each in lessons if each["id"] in proven and not each["drifted"]}:
        from okl.local.proofs.checkout import drifted_here

        for drift in drifted_here(config, suspects):
            lesson = suspects[drift.lesson_id]
            lesson |= {
                "drifted": True,
                "card": marked(lesson["card"], drift.reason),
            }


def refresh_snapshots(config: Config) -> None:
    """Fetch all that hooks need to work without the server."""
    from okl.local.gate.rules import load_rules

    refresh_snapshot(Client(config), SNAPSHOT, "/snapshot")
    load_rules(config)


def _snapshot_size(config: Config) -> int:
    return os.path.getsize(path) if os.path.exists(path := snapshot_path(config, SNAPSHOT)) else 0


def _refresh_later(config: Config, revision: str) -> None:
    """In a process of its own, since a large snapshot takes longer than a hook may."""
    tried = snapshot_path(config, f"{SNAPSHOT}.tried")
    try:
        if snapshot_tag(config, SNAPSHOT) == revision.strip('"'):
            return
        pause = 60 * max(1, _snapshot_size(config) / _MEGABYTE)
        if os.path.exists(tried) and 0 <= time.time() - os.path.getmtime(tried) < pause:
            return
        write_private(tried, b"")
    except OSError:  # a read-only home can keep no snapshot, and `okl doctor` says so
        return
    from subprocess import DEVNULL, Popen

    command = [
        sys.executable,
        "-P",
        "-m",
        "okl.local.agents.refresh",
        config.root or os.getcwd(),
        config.repo,
    ]
    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
