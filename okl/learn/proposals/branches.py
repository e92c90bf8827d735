"""Tie a proposed lesson to the pull request of the branch that it was made on.

A fork's pull request never counts: anyone can give a branch there the same name.
"""

from sqlalchemy import bindparam, select

from okl.platform.store.session import Db
from okl.records.lessons.sources import source_changed
from okl.records.lessons.tables import Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull

_PROPOSED = select(Source).filter_by(repo_id=bindparam("repo"), branch=bindparam("branch"), kind="proposal")


def pull_of(db: Db, repo: Repo, branch: str | None) -> int | None:
    pulls = select(Pull.number).filter_by(repo_id=repo.id, head_ref=branch, state="open", from_fork=False)
    return db.scalar(pulls.order_by(Pull.number.desc()).limit(1))


def tie_to_pull(db: Db, pull: Pull) -> None:
    """Branch names come back, so a pull request that was over before the proposal is another one."""
    if pull.from_fork or not pull.head_ref:
        return
    ended = None if pull.state == "open" else pull.merged_at or pull.revision
    with db.no_autoflush:
        proposed = db.scalars(_PROPOSED, {"repo": pull.repo_id, "branch": pull.head_ref}).all()
    for source in proposed:
        free = source.pr is None or db.get_one(Pull, (pull.repo_id, source.pr)).state == "closed"
        if free and (ended is None or ended >= int(source.created_at)):
            source.pr, source.url = pull.number, pull.url
            source_changed(db, source)
