"""A repository's detectors and proofs: from the server, or else from the last copy and the committed rulebook."""

import time

import msgspec

from okl.base.errors import OklError, Unavailable
from okl.engine.rules import Rules
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.snapshot import GATE_SNAPSHOT, read_snapshot, refresh_snapshot
from okl.local.gate.changes import CheckoutChange
from okl.local.gate.committed import committed_rules, with_committed

_PATIENCE_WITH_A_COPY, _PATIENCE = 3, 20


def load_rules(config: Config, change: CheckoutChange | None = None) -> Rules:
    """The rulebook counts only for a `change`, since it has no proofs. Raises Unavailable if there is nothing."""
    try:
        rules = fetch_rules(config)
    except (OklError, OSError) as error:
        committed = committed_rules(config, change) if change else None
        return rules_without_server(config, committed, str(error), not isinstance(error, Unavailable))
    return rules if rules.known or not change else committed_rules(config, change) or rules


def fetch_rules(config: Config) -> Rules:
    has_a_copy = config.has_rulebook or read_snapshot(config, GATE_SNAPSHOT)
    client = Client(config, _PATIENCE_WITH_A_COPY if has_a_copy else _PATIENCE)
    if rules := _decoded(refresh_snapshot(client, GATE_SNAPSHOT, "/gate/rules")):
        return rules
    raise Unavailable(f"The rules from {config.url} cannot be read. Is this okl older than the server?")


def rules_without_server(config: Config, committed: Rules | None, outage: str, refused: bool) -> Rules:
    """With a rulebook, a missing server is worth a word only if it has left a copy, or refuses the token."""
    if committed and not config.has_token:
        return committed
    if (stored := read_snapshot(config, GATE_SNAPSHOT)) and (rules := _decoded(stored[0])):
        when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(stored[1]))
        rules = msgspec.structs.replace(rules, notice=f"{outage} Used the snapshot of {when}.")
        return with_committed(rules, committed) if committed else rules
    if committed is None:
        raise Unavailable(f"{outage} There is no snapshot of {config.repo} on this machine either.")
    notice = committed.notice or (f"{outage} Used the committed rulebook." if refused else None)
    return msgspec.structs.replace(committed, notice=notice)


def stored_rules(config: Config) -> Rules | None:
    stored = read_snapshot(config, GATE_SNAPSHOT)
    return _decoded(stored[0]) if stored else None


def _decoded(content: bytes) -> Rules | None:
    try:
        return msgspec.json.decode(content, type=Rules)
    except msgspec.DecodeError:
        return None
