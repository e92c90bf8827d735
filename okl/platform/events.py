"""Lets one feature react to another without being imported by it.

Listeners run at once, in the sender's transaction, so they do little more than enqueue a job.
okl.wiring.listeners says who listens to what.
"""

from collections.abc import Callable
from typing import Any

from okl.platform.store.session import Db

Listener = Callable[[Db, Any], None]
LISTENERS: dict[type, list[Listener]] = {}


def emit(db: Db, event: object) -> None:
    for listener in LISTENERS[type(event)]:
        listener(db, event)
