"""Ask the server, or else the snapshot, which lessons without a detector a change resembles."""

from typing import Any

from okl.base.errors import OklError, Unavailable
from okl.engine.gate.advice import advice_in
from okl.engine.gate.values import Report
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.snapshot import SNAPSHOT, read_snapshot

_PATIENCE = 2


def ask_for_advice(config: Config, query: dict[str, Any], offline: bool) -> Report:
    try:
        if offline:
            return Report(advice=advice_in(_from_snapshot(config, query)))
        reply = Client(config, _PATIENCE).post("/brief", query | {"repo": config.repo})
        return Report(advice=advice_in(reply["lessons"]))
    except OklError as error:
        return Report(notices=(f"Lessons without a detector were not compared. {error}",))


def _from_snapshot(config: Config, query: dict[str, Any]) -> Any:
    if (stored := read_snapshot(config, SNAPSHOT)) is None:
        raise Unavailable("There is no snapshot of them on this machine.")
    from okl.engine.briefing.offline import brief_offline

    return brief_offline(stored[0], query)["lessons"]
