"""Reverts that only their commit messages give away, merged in a pull request or pushed directly."""

import re
from collections.abc import Iterable

from sqlalchemy import select

from okl.base.errors import NotFound
from okl.learn.github.feed import Listed
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.pulls import PullChanged, note_revert, set_reverted
from okl.records.reviews.tables import Pull
from okl.remote.github.connection import link_of
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_jobs import RepoContext, repo_job

IN_PULL, PUSHED = "github.revert_in_pull", "github.revert_pushed"
# As `git revert` words it.
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40})\b", re.MULTILINE)
_LONGEST_CHAIN = 5
_MOST_AT_ONCE = 50  # they make up a job's key


def look_into_revert(db: Db, event: PullChanged) -> None:
    pull = event.pull
    is_unexplained = pull.state == "merged" and pull.reverts is None and "revert" in pull.title.lower()
    if event.state_changed and is_unexplained and link_of(db, event.repo.id):
        enqueue(db, IN_PULL, f"{event.repo.id}:{pull.number}")


def notice_reverts(db: Db, repo: Repo, commits: list[Listed]) -> None:
    """`commits` are new on the default branch, newest first. One job takes them in the order they landed."""
    if shas := _reverted_by(reversed(commits)):
        enqueue(db, PUSHED, f"{repo.id}:{','.join(shas[-_MOST_AT_ONCE:])}")


@repo_job(IN_PULL)
def read_reverting_pull(context: RepoContext, number: str) -> None:
    shas = _reverted_by(context.client.each(f"/pulls/{number}/commits"))
    targets = [target for sha in shas if (target := _merged_as(context, sha))]
    with context.write() as (db, repo):
        for target in targets:
            note_revert(db, repo, db.get_one(Pull, (repo.id, int(number))), target, live=False)


@repo_job(PUSHED)
def follow_reverting_commits(context: RepoContext, shas: str) -> None:
    for sha in shas.split(","):
        if outcome := _origin_of(context, sha):
            with context.write() as (db, repo):
                set_reverted(db, repo, db.get_one(Pull, (repo.id, outcome[0])), outcome[1], live=False)


def _origin_of(context: RepoContext, sha: str) -> tuple[int, bool] | None:
    """The pull request at the start of a chain of reverts, and whether undoing `sha` takes it out."""
    for depth in range(_LONGEST_CHAIN):
        if (commit := _commit(context, sha)) is None:
            break
        if not (earlier := _reverted_by([commit])):
            number = _merged_as(context, sha)
            return (number, depth % 2 == 0) if number else None
        sha = earlier[0]
    return None


def _merged_as(context: RepoContext, sha: str) -> int | None:
    """The pull request that this commit holds in full. After a rebase merge, it may hold only a part."""
    with context.service.read() as db:
        number = db.scalar(select(Pull.number).where(Pull.repo_id == context.repo.id, Pull.merge_sha == sha))
    if number is None or (commit := _commit(context, sha)) is None:
        return None
    undone = {file["filename"] for file in commit.get("files", [])}
    return (
        number
        if all(file["filename"] in undone for file in context.client.each(f"/pulls/{number}/files"))
        else None
    )


def _commit(context: RepoContext, sha: str) -> Listed | None:
    try:
        commit: Listed = context.client.get(f"/commits/{sha}")
    except (NotFound, Rejected):
        return None
    return commit


def _reverted_by(commits: Iterable[Listed]) -> list[str]:
    return [sha for commit in commits for sha in _REVERTS.findall(commit["commit"]["message"])]
