"""Tell the features that read a repository's files when those may have changed."""

from dataclasses import dataclass

from msgspec import Struct

from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.inbox.handlers import Arrival
from okl.records.repos.tables import Repo
from okl.records.reviews.pulls import PullChanged


@dataclass(frozen=True)
class CodeLanded:
    """Just now, and not in replayed history. A merge into a release branch is not `on_default_branch`."""

    repo: Repo
    on_default_branch: bool


class Push(Struct):
    ref: str = ""


def pushed(db: Db, push: Push, arrival: Arrival) -> None:
    if arrival.live and push.ref == f"refs/heads/{arrival.repo.default_branch}":
        emit(db, CodeLanded(arrival.repo, on_default_branch=True))


def merged(db: Db, event: PullChanged) -> None:
    """A repository that is polled sends no push events."""
    if event.live and event.state_changed and event.pull.state == "merged":
        emit(db, CodeLanded(event.repo, event.pull.base_ref == event.repo.default_branch))
