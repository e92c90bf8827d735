"""How a feature asks for GitHub's events, in its own `jobs` module."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from okl.repos.tables import Repo
from okl.store.session import Db

P = TypeVar("P")


@dataclass(frozen=True)
class Arrival:
    """The circumstances of a delivery. Its repository is already stored and locked."""

    live: bool
    received_at: float
    named_repo: Repo | None

    @property
    def repo(self) -> Repo:
        assert self.named_repo, "only handlers with needs_repo=False get deliveries without a repository"
        return self.named_repo


@dataclass(frozen=True)
class Handler:
    function: Callable[[Db, Any, Arrival], None]
    decoder: msgspec.json.Decoder[Any]
    actions: Collection[str] | None
    needs_repo: bool


HANDLERS: defaultdict[str, list[Handler]] = defaultdict(list)


def handles(
    event: str, payload: type[P], actions: Collection[str] | None = None, *, needs_repo: bool = True
) -> Callable[[Callable[[Db, P, Arrival], None]], Callable[[Db, P, Arrival], None]]:
    """`payload` declares only the fields used, and leniently: a body that does not fit it is refused."""

    def register(function: Callable[[Db, P, Arrival], None]) -> Callable[[Db, P, Arrival], None]:
        HANDLERS[event].append(Handler(function, msgspec.json.Decoder(payload), actions, needs_repo))
        return function

    return register


def handlers_for(event: str, action: str) -> list[Handler]:
    return [each for each in HANDLERS.get(event, ()) if each.actions is None or action in each.actions]
