"""Lets one feature react to another without being imported by it.

Listeners run at once, in the sender's transaction, so they do little more than enqueue a job.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from okl.store.session import Db

E = TypeVar("E")
_listeners: defaultdict[type, list[Callable[[Db, Any], None]]] = defaultdict(list)


def on(kind: type[E]) -> Callable[[Callable[[Db, E], None]], Callable[[Db, E], None]]:
    def register(listener: Callable[[Db, E], None]) -> Callable[[Db, E], None]:
        _listeners[kind].append(listener)
        return listener

    return register


def emit(db: Db, event: object) -> None:
    for listener in _listeners[type(event)]:
        listener(db, event)
