"""When a check runs: on each new head, for each merge group, on request, and once more at the merge."""

from typing import Annotated

from msgspec import Meta, Struct
from sqlalchemy import delete, select

from okl.base.fields import Number
from okl.base.times import MINUTE
from okl.enforce.checks.asking import GROUP, PULL, REVIEW, ask, ask_for_review, begin_checking, gets_checks
from okl.enforce.checks.reviews import review_pull
from okl.enforce.checks.runs import check_group, check_pull, is_visible
from okl.enforce.checks.tables import CheckedRepo
from okl.enforce.gate.serving import rules_of
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import every
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.detectors.changes import LevelChanged, VerdictChanged
from okl.records.detectors.tables import StoredDetector
from okl.records.inbox.handlers import Arrival
from okl.records.proofs.tables import StoredProof
from okl.records.repos.registry import lock_repo
from okl.records.repos.settings import SettingsChanged
from okl.records.repos.tables import Repo
from okl.records.reviews.pulls import PullChanged
from okl.records.reviews.tables import Pull
from okl.remote.github.manifest import CHECK_NAME, REVIEW_NAME
from okl.remote.github.repo_jobs import RepoContext, repo_job

BEGIN = "checks.begin"
Sha = Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}$")]


class _Group(Struct):
    head_sha: Sha
    base_ref: Annotated[str, Meta(max_length=1000)]
    base_sha: Sha | None = None  # polling does not tell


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
        ask(db, event.repo, PULL, event.pull.number)
        ask_for_review(db, event.repo, event.pull.number)


def follow_verdict(db: Db, event: VerdictChanged) -> None:
    if (pull := db.get(Pull, (event.repo_id, event.pr))) and pull.state == "open":
        ask(db, db.get_one(Repo, event.repo_id), PULL, event.pr)


def base_changed(db: Db, event: _EditEvent, arrival: Arrival) -> None:
    if arrival.live and event.changes and event.changes.base:
        ask(db, arrival.repo, PULL, event.number)


def group_formed(db: Db, event: _GroupEvent, arrival: Arrival) -> None:
    group = event.merge_group
    if arrival.live:
        ask(db, arrival.repo, GROUP, f"{group.base_sha or ''}:{group.head_sha}:{group.base_ref}")


def rerun_requested(db: Db, event: _RerunEvent, arrival: Arrival) -> None:
    run = event.check_run or event.check_suite
    if not (arrival.live and run and run.name in (CHECK_NAME, REVIEW_NAME)):
        return
    if checked := db.get(CheckedRepo, arrival.repo.id):
        checked.reruns += 1
    heads = select(Pull.number).where(Pull.repo_id == arrival.repo.id, Pull.head_sha == run.head_sha)
    for number in db.scalars(heads.where(Pull.state == "open")):
        if checked and run.name == CHECK_NAME:
            ask(db, arrival.repo, PULL, number)
        if event.check_suite or run.name == REVIEW_NAME:
            ask_for_review(db, arrival.repo, number)


def follow_settings(db: Db, event: SettingsChanged) -> None:
    if gets_checks(event.repo):
        enqueue(db, BEGIN)
    else:  # switched on again, it must catch up with the heads that it missed
        db.execute(delete(CheckedRepo).filter_by(repo_id=event.repo.id))


def follow_level(db: Db, event: LevelChanged) -> None:
    if gets_checks(db.get_one(Repo, event.repo_id)) and db.get(CheckedRepo, event.repo_id) is None:
        enqueue(db, BEGIN)


@every(5 * MINUTE, BEGIN)
def begin_where_due(service: Service) -> None:
    """The timer finds what came in any other way: a proof, an import, or new credentials."""
    shown = select(StoredDetector.repo_id).where(StoredDetector.level != "shadow")
    has_rules = Repo.id.in_(shown) | Repo.id.in_(select(StoredProof.repo_id))
    with service.read() as db:
        new = db.scalars(select(Repo).where(has_rules, Repo.id.not_in(select(CheckedRepo.repo_id)))).all()
        due = [repo.id for repo in new if gets_checks(repo) and is_visible(db, repo, rules_of(db, repo))]
    for repo_id in due:
        with service.write() as db:
            begin_checking(db, lock_repo(db, repo_id))


@repo_job(PULL, posts=True)
def pull_job(context: RepoContext, number: str) -> None:
    check_pull(context, int(number))


@repo_job(REVIEW, posts=True, lane="model")
def review_job(context: RepoContext, number: str) -> None:
    review_pull(context, int(number))


@repo_job(GROUP, posts=True)
def group_job(context: RepoContext, group: str) -> None:
    base_sha, head_sha, base_ref = group.split(":", 2)
    branch = base_ref.removeprefix("refs/heads/")
    check_group(context, base_sha or branch, head_sha, branch)
