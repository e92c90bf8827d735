"""A repository's detectors and proofs, from the server or else from the last copy."""

import time

import msgspec

from okl.base.errors import OklError, Unavailable
from okl.engine.rules import Rules
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.snapshot import GATE_SNAPSHOT, read_snapshot, refresh_snapshot

_PATIENCE_WITH_A_COPY, _PATIENCE = 3, 20


def load_rules(config: Config, timeout: float | None = None) -> Rules:
    """Raises Unavailable if there is neither."""
    stored = read_snapshot(config, GATE_SNAPSHOT)
    client = Client(config, timeout or (_PATIENCE_WITH_A_COPY if stored else _PATIENCE))
    try:
        if rules := _decoded(refresh_snapshot(client, GATE_SNAPSHOT, "/gate/rules")):
            return rules
        raise Unavailable(f"The rules from {config.url} cannot be read. Is this okl older than the server?")
    except (OklError, OSError) as error:
        if stored and (rules := _decoded(stored[0])):
            when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(stored[1]))
            return msgspec.structs.replace(rules, notice=f"{error} Used the snapshot of {when}.")
        raise Unavailable(f"{error} There is no snapshot of {config.repo} on this machine either.") from None


def stored_rules(config: Config) -> Rules | None:
    stored = read_snapshot(config, GATE_SNAPSHOT)
    return _decoded(stored[0]) if stored else None


def _decoded(content: bytes) -> Rules | None:
    try:
        return msgspec.json.decode(content, type=Rules)
    except msgspec.DecodeError:
        return None
