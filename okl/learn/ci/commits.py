"""Which pull request or branch a commit belongs to. CI events do not say, least of all for forks."""

from sqlalchemy import select

from okl.base.text.sanitise import clean_code
from okl.base.times import seconds
from okl.learn.ci.payloads import WorkflowRun
from okl.learn.ci.tables import CiCommit
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull
from okl.remote.github.connection import link_of

SETTLE, LOCATE = "ci.settle", "ci.locate"
# Other triggers, such as a comment, report the default branch while they may run a pull request's code.
_BRANCH_EVENTS = ("push", "schedule", "workflow_dispatch")


def commit_of(db: Db, repo: Repo, sha: str, at: float) -> CiCommit:
    """`at` stands in for the time of the push, until a pull request's event tells it."""
    if (commit := db.get(CiCommit, (repo.id, sha))) is None:
        pulls = select(Pull).where(Pull.repo_id == repo.id, Pull.head_sha == sha)
        pull = db.scalar(pulls.order_by(Pull.state != "open", Pull.number).limit(1))
        db.add(commit := CiCommit(repo_id=repo.id, sha=sha, pushed_at=at or db.now, noted_at=db.now))
        if pull:
            commit.pr, commit.base_sha = pull.number, pull.base_sha
        elif link_of(db, repo.id):
            enqueue(db, LOCATE, f"{repo.id}:{sha}")
        db.flush()
    return commit


def place_on_pull(db: Db, commit: CiCommit, number: int, base_sha: str) -> None:
    """A commit stays with its first pull request unless that is closed: anyone can open a second."""
    first = db.get(Pull, (commit.repo_id, commit.pr)) if commit.pr not in (None, number) else None
    if first is None or first.state == "closed":
        commit.pr, commit.base_sha = number, base_sha


def place_on_branch(db: Db, commit: CiCommit, branch: str | None) -> None:
    if branch and commit.branch != (name := clean_code(branch[:300])):
        is_default = commit.branch == db.get_one(Repo, commit.repo_id).default_branch
        if not is_default:  # a new branch starts at a commit of the default one
            commit.branch = name
            settle_later(db, commit)


def note_run(db: Db, repo: Repo, run: WorkflowRun) -> CiCommit:
    commit = commit_of(db, repo, run.head_sha, seconds(run.created_at))
    if run.event in _BRANCH_EVENTS and run.head_repository and run.head_repository.id == repo.github_id:
        place_on_branch(db, commit, run.head_branch)
    return commit


def settle_later(db: Db, commit: CiCommit) -> None:
    enqueue(db, SETTLE, f"{commit.repo_id}:{commit.sha}")
