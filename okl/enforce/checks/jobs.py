"""When a check runs: on each new head, for each merge group, on request, and once more at the merge."""

from typing import Annotated

from msgspec import Meta, Struct
from sqlalchemy import select

from okl.base.fields import Number
from okl.enforce.checks.runs import check_group, check_pull
from okl.enforce.checks.tables import CheckedRepo
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.detectors.changes import VerdictChanged
from okl.records.inbox.handlers import Arrival
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo
from okl.records.reviews.pulls import PullChanged
from okl.records.reviews.tables import Pull
from okl.remote.github.manifest import CHECK_NAME
from okl.remote.github.repo_jobs import RepoContext, repo_job

PULL, GROUP = "checks.pull", "checks.group"
Sha = Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}$")]


class _Group(Struct):
    head_sha: Sha
    base_sha: Sha
    base_ref: Annotated[str, Meta(max_length=1000)]


class _GroupEvent(Struct):
    merge_group: _Group


class _Run(Struct):
    head_sha: Sha
    name: str = CHECK_NAME  # a suite has none, and GitHub sends an App only the requests for its own


class _RerunEvent(Struct):
    check_run: _Run | None = None
    check_suite: _Run | None = None


class _Edits(Struct):
    base: object = None


class _EditEvent(Struct):
    number: Number = 0
    changes: _Edits | None = None


def follow_pull(db: Db, event: PullChanged) -> None:
    if event.live and event.pull.state != "closed":
        _ask(db, event.repo, PULL, event.pull.number)


def follow_verdict(db: Db, event: VerdictChanged) -> None:
    if (pull := db.get(Pull, (event.repo_id, event.pr))) and pull.state == "open":
        _ask(db, db.get_one(Repo, event.repo_id), PULL, event.pr)


def base_changed(db: Db, event: _EditEvent, arrival: Arrival) -> None:
    if arrival.live and event.changes and event.changes.base:
        _ask(db, arrival.repo, PULL, event.number)


def group_formed(db: Db, event: _GroupEvent, arrival: Arrival) -> None:
    group = event.merge_group
    if arrival.live:
        _ask(db, arrival.repo, GROUP, f"{group.base_sha}:{group.head_sha}:{group.base_ref}")


def rerun_requested(db: Db, event: _RerunEvent, arrival: Arrival) -> None:
    run = event.check_run or event.check_suite
    if arrival.live and run and run.name == CHECK_NAME and (checked := db.get(CheckedRepo, arrival.repo.id)):
        checked.reruns += 1
        heads = select(Pull.number).where(Pull.repo_id == arrival.repo.id, Pull.head_sha == run.head_sha)
        for number in db.scalars(heads.where(Pull.state == "open")):
            _ask(db, arrival.repo, PULL, number)


def _ask(db: Db, repo: Repo, name: str, what: object) -> None:
    if repo.connected and settings_of(repo).check_runs:
        enqueue(db, name, f"{repo.id}:{what}")


@repo_job(PULL, posts=True)
def pull_job(context: RepoContext, number: str) -> None:
    check_pull(context, int(number))


@repo_job(GROUP, posts=True)
def group_job(context: RepoContext, group: str) -> None:
    base_sha, head_sha, base_ref = group.split(":", 2)
    check_group(context, base_sha, head_sha, base_ref.removeprefix("refs/heads/"))
