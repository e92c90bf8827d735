"""What handles GitHub's events. okl.wiring.listeners lists the handlers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_type_hints

import msgspec

from okl.platform.store.session import Db
from okl.records.repos.tables import Repo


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


class Handler:
    """Takes the actions named, or all.

    The function's second parameter declares the fields used, leniently: a body that does not fit is refused.
    """

    def __init__(
        self, function: Callable[[Db, Any, Arrival], None], *actions: str, needs_repo: bool = True
    ) -> None:
        self.function, self.actions, self.needs_repo = function, actions, needs_repo
        _, payload, *_ = get_type_hints(function).values()
        self.decoder = msgspec.json.Decoder(payload)


HANDLERS: dict[str, list[Handler]] = {}


def handlers_for(event: str, action: str) -> list[Handler]:
    return [each for each in HANDLERS.get(event, ()) if not each.actions or action in each.actions]
