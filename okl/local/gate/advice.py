"""Ask the server, or else the snapshot and the rulebook, which lessons without a detector a change resembles."""

from typing import Any

from okl.base.errors import OklError, Unavailable
from okl.engine.gate.advice import advice_in
from okl.engine.gate.values import Report
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.gate.changes import CheckoutChange

_PATIENCE = 2


def ask_for_advice(config: Config, query: dict[str, Any], change: CheckoutChange, offline: bool) -> Report:
    try:
        if offline:
            return Report(advice=advice_in(_without_server(config, query, change)))
        reply = Client(config, _PATIENCE).post("/brief", query | {"repo": config.repo})
        return Report(advice=advice_in(reply["lessons"]))
    except OklError as error:
        return Report(notices=(f"Lessons without a detector were not compared. {error}",))


def _without_server(config: Config, query: dict[str, Any], change: CheckoutChange) -> Any:
    from okl.local.briefer.asking import brief_here
    from okl.local.gate.committed import trusted_revisions

    if not (reply := brief_here(config, query, _PATIENCE, first=trusted_revisions(change))):
        raise Unavailable("There is no snapshot of them on this machine.")
    return reply["lessons"]
