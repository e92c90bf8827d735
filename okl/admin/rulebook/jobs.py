"""Follow the rulebook on the default branch of a connected repository."""

import logging

from msgspec import Struct

from okl.admin.rulebook.following import follow_rulebook
from okl.admin.rulebook.memory import remembering
from okl.base.errors import Invalid, TooLarge
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE
from okl.engine.rulebook.reading import digest_of
from okl.engine.rulebook.values import Files
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.inbox.handlers import Arrival
from okl.records.repos.tables import Repo
from okl.records.reviews.pulls import PullChanged
from okl.remote.github.repo_jobs import RepoContext, repo_job

_FOLLOW = "rulebook.follow"
_log = logging.getLogger(__name__)


class Push(Struct):
    ref: str = ""


def pushed(db: Db, push: Push, arrival: Arrival) -> None:
    if arrival.live:
        _look_again(db, arrival.repo, push.ref.removeprefix("refs/heads/"))


def merged(db: Db, event: PullChanged) -> None:
    """A repository that is polled sends no push events."""
    if event.live and event.state_changed and event.pull.state == "merged":
        _look_again(db, event.repo, event.pull.base_ref)


def _look_again(db: Db, repo: Repo, branch: str) -> None:
    if repo.connected and branch == repo.default_branch:
        enqueue(db, _FOLLOW, repo.id)


@repo_job(_FOLLOW)
def follow_on_github(context: RepoContext, _: str) -> None:
    if (text := context.client.file(RULEBOOK_FILE)) is None:
        return
    ledger = context.client.file(LEDGER_FILE) or ""
    try:
        with context.write() as (db, repo):
            with remembering(db, repo) as memory:
                before, memory.on_github = memory.on_github, digest_of(text, ledger)
            if before != memory.on_github:
                follow_rulebook(db, repo, Files(text, ledger, db.now))
    except (Invalid, TooLarge) as error:  # trying again cannot mend it, and the gate names it in every clone
        _log.warning("The rulebook of %s was not followed. %s", context.repo.name, error)
