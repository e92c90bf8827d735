"""Follow the rulebook on the default branch of a connected repository."""

from okl.admin.rulebook.following import follow_rulebook
from okl.admin.rulebook.memory import remembering
from okl.base.errors import Invalid, TooLarge
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE
from okl.engine.rulebook.reading import digest_of, text_in
from okl.engine.rulebook.values import Files
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.followed.tables import FollowedFile
from okl.records.reviews.new_code import CodeLanded
from okl.remote.github.repo_jobs import RepoContext, repo_job

_FOLLOW = "rulebook.follow"


def follow_new_code(db: Db, event: CodeLanded) -> None:
    if event.repo.connected and event.on_default_branch:
        enqueue(db, _FOLLOW, event.repo.id)


@repo_job(_FOLLOW)
def follow_on_github(context: RepoContext, _: str) -> None:
    try:
        _follow(context)
        problem = ""
    except (Invalid, TooLarge) as error:  # trying again cannot mend it
        problem = str(error)
    with context.write() as (db, repo):
        known = db.get(FollowedFile, (repo.id, RULEBOOK_FILE))
        if problem or known:
            with remembering(db, repo) as memory:
                memory.problem = problem


def _follow(context: RepoContext) -> None:
    if (rulebook := context.client.content(RULEBOOK_FILE)) is None:
        return
    texts = text_in(rulebook), text_in(context.client.content(LEDGER_FILE) or b"", LEDGER_FILE)
    with context.write() as (db, repo):
        with remembering(db, repo) as memory:
            before, memory.on_github = memory.on_github, digest_of(*texts)
        if before != memory.on_github:
            follow_rulebook(db, repo, Files(*texts, db.now))
