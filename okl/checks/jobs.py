"""When a check runs: on each new head, for each merge group, on request, and once more at the merge."""

from typing import Annotated

from msgspec import Meta, Struct
from sqlalchemy import select

from okl.checks.publish import NAME
from okl.checks.runs import check_group, check_pull
from okl.checks.tables import CheckedRepo
from okl.detectors.changes import VerdictChanged
from okl.github.visits import Visit, visits
from okl.inbox.handlers import Arrival, handles
from okl.repos.registry import GitHubId
from okl.repos.settings import settings_of
from okl.repos.tables import Repo
from okl.reviews.pulls import PullChanged
from okl.reviews.tables import Pull
from okl.store.session import Db
from okl.work.events import on
from okl.work.queue import enqueue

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
    name: str = NAME  # a suite has none, and GitHub sends an App only the requests for its own


class _RerunEvent(Struct):
    check_run: _Run | None = None
    check_suite: _Run | None = None


class _Edits(Struct):
    base: object = None


class _EditEvent(Struct):
    number: GitHubId = 0
    changes: _Edits | None = None


@on(PullChanged)
def follow_pull(db: Db, event: PullChanged) -> None:
    if event.live and event.pull.state != "closed":
        _ask(db, event.repo, PULL, event.pull.number)


@on(VerdictChanged)
def follow_verdict(db: Db, event: VerdictChanged) -> None:
    if (pull := db.get(Pull, (event.repo_id, event.pr))) and pull.state == "open":
        _ask(db, db.get_one(Repo, event.repo_id), PULL, event.pr)


@handles("pull_request", _EditEvent, ("edited",))
def base_changed(db: Db, event: _EditEvent, arrival: Arrival) -> None:
    if arrival.live and event.changes and event.changes.base:
        _ask(db, arrival.repo, PULL, event.number)


@handles("merge_group", _GroupEvent, ("checks_requested",))
def group_formed(db: Db, event: _GroupEvent, arrival: Arrival) -> None:
    group = event.merge_group
    if arrival.live:
        _ask(db, arrival.repo, GROUP, f"{group.base_sha}:{group.head_sha}:{group.base_ref}")


@handles("check_suite", _RerunEvent, ("rerequested",))
@handles("check_run", _RerunEvent, ("rerequested",))
def rerun_requested(db: Db, event: _RerunEvent, arrival: Arrival) -> None:
    run = event.check_run or event.check_suite
    if arrival.live and run and run.name == NAME and (checked := db.get(CheckedRepo, arrival.repo.id)):
        checked.reruns += 1
        heads = select(Pull.number).where(Pull.repo_id == arrival.repo.id, Pull.head_sha == run.head_sha)
        for number in db.scalars(heads.where(Pull.state == "open")):
            _ask(db, arrival.repo, PULL, number)


def _ask(db: Db, repo: Repo, name: str, what: object) -> None:
    if repo.connected and settings_of(repo).check_runs:
        enqueue(db, name, f"{repo.id}:{what}")


@visits(PULL)
def pull_job(visit: Visit, number: str) -> None:
    check_pull(visit, int(number))


@visits(GROUP)
def group_job(visit: Visit, group: str) -> None:
    base_sha, head_sha, base_ref = group.split(":", 2)
    check_group(visit, base_sha, head_sha, base_ref.removeprefix("refs/heads/"))
