"""A repository's detectors and proofs: from the server, or else from the last copy and the committed rulebook."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import msgspec

from okl.base.errors import OklError, Unavailable
from okl.engine.gate.values import Detector
from okl.engine.rules import Rules
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.snapshot import GATE_SNAPSHOT, read_snapshot, refresh_snapshot, snapshot_tag

if TYPE_CHECKING:
    from okl.local.gate.changes import CheckoutChange

_PATIENCE_WITH_A_COPY, _PATIENCE = 3, 20


def load_rules(config: Config, change: CheckoutChange | None = None) -> Rules:
    """The rulebook counts only for a `change`, since it has no proofs. Raises Unavailable if there is nothing."""
    try:
        rules = fetch_rules(config)
    except (OklError, OSError) as error:
        committed = rules_in_git(config, change) if change else None
        return rules_without_server(config, committed, str(error), not isinstance(error, Unavailable))
    return rules if rules.known or not change else rules_in_git(config, change) or rules


def fetch_rules(config: Config) -> Rules:
    has_a_copy = config.has_rulebook or snapshot_tag(config, GATE_SNAPSHOT) is not None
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
        return _with_committed(rules, committed) if committed else rules
    if committed is None:
        raise Unavailable(f"{outage} There is no snapshot of {config.repo} on this machine either.")
    notice = committed.notice or (f"{outage} Used the committed rulebook." if refused else None)
    return msgspec.structs.replace(committed, notice=notice)


def rules_in_git(config: Config, change: CheckoutChange | None) -> Rules | None:
    from okl.local.gate.committed import committed_rules  # a hook that has a server need not import it

    return committed_rules(config, change)


def _with_committed(snapshot: Rules, committed: Rules) -> Rules:
    """Nobody can say which of the two is newer, so the stricter counts."""
    kept: dict[object, Detector] = {}
    for each in sorted((*snapshot.detectors, *committed.detectors), key=lambda each: each.level != "block"):
        kept.setdefault((each.lesson_id, each.pattern, each.paths), each)
    return msgspec.structs.replace(snapshot, detectors=tuple(kept.values()), known=True, committed=True)


def stored_rules(config: Config) -> Rules | None:
    stored = read_snapshot(config, GATE_SNAPSHOT)
    return _decoded(stored[0]) if stored else None


def _decoded(content: bytes) -> Rules | None:
    try:
        return msgspec.json.decode(content, type=Rules)
    except msgspec.DecodeError:
        return None
