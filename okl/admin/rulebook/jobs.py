"""Follow the rulebook on the default branch of a connected repository."""

import logging

from okl.admin.rulebook.following import follow_rulebook
from okl.admin.rulebook.memory import remembering
from okl.base.errors import Invalid, TooLarge
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE
from okl.engine.rulebook.reading import digest_of
from okl.engine.rulebook.values import Files
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.reviews.new_code import CodeLanded
from okl.remote.github.repo_jobs import RepoContext, repo_job

_FOLLOW = "rulebook.follow"
_log = logging.getLogger(__name__)


def follow_new_code(db: Db, event: CodeLanded) -> None:
    if event.repo.connected and event.on_default_branch:
        enqueue(db, _FOLLOW, event.repo.id)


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
