"""What CI events leave out, and okl asks GitHub for: jobs, logs, the pull request and the fix."""

import contextlib
import io
from typing import Any, cast

import msgspec
from sqlalchemy import select

from okl.ci.commits import LOCATE, note_run, place_on_pull, settle_later
from okl.ci.curation import examine
from okl.ci.explain import Explanation, explain
from okl.ci.fixes import Comparison, fix_between
from okl.ci.payloads import Annotation, Check, Job, WorkflowRun
from okl.ci.reports import explain_report, is_actions
from okl.ci.results import NO_LOG, READ, note_job, note_log
from okl.ci.settling import COMPARE
from okl.ci.tables import CiCommit, CiFailure, CiResult
from okl.errors import Forbidden, NotFound
from okl.github.errors import Rejected
from okl.github.repo_client import RepoClient
from okl.github.visits import Visit, visits
from okl.lessons.tables import as_json
from okl.reviews.payloads import PullRequest
from okl.reviews.pulls import note_pull
from okl.reviews.tables import Pull
from okl.times import MINUTE
from okl.work.registry import Later

LIST_JOBS = "ci.list_jobs"
# Expired, deleted, force-pushed away, or beyond the token's permissions: asking again does not help.
_GONE = (NotFound, Forbidden, Rejected)
# A job's event can arrive before its log has been stored.
_LOG_DELAY = MINUTE


@visits(LIST_JOBS)
def list_jobs(visit: Visit, subject: str) -> None:
    run_id, attempt, live = subject.split(":")
    with contextlib.suppress(*_GONE):
        jobs = visit.client.by_name(f"/actions/runs/{run_id}/attempts/{attempt}/jobs")
        listed = list(visit.client.each(jobs, "jobs"))
        with visit.write() as (db, repo):
            for job in msgspec.convert(listed, list[Job]):
                note_job(db, repo, job, live == "live")


@visits(READ)
def read_log(visit: Visit, subject: str) -> None:
    result_id, check_id = map(int, subject.split(":"))
    with visit.service.read() as db:
        result = db.get(CiResult, result_id)
        if result is None or result.explanation is not None:
            return
        commit = db.get_one(CiCommit, (result.repo_id, result.sha))
    log = _job_log(visit.client, check_id)
    if log is None:
        check = _check(visit.client, check_id)
        if check and is_actions(check) and 0 <= db.now - result.finished_at < _LOG_DELAY:
            raise Later(result.finished_at + _LOG_DELAY)
        log = explain_report(check, _annotations(visit.client, check)) if check else NO_LOG
    with visit.write() as (db, _):
        note_log(db, db.get_one(CiResult, result_id), log)
        settle_later(db, commit)


def _job_log(client: RepoClient, job_id: int) -> Explanation | None:
    with (
        contextlib.suppress(*_GONE),
        client.download(client.by_name(f"/actions/jobs/{job_id}/logs")) as stream,
    ):
        return explain(io.BufferedReader(cast(io.RawIOBase, stream)))
    return None


def _check(client: RepoClient, check_id: int) -> Check | None:
    with contextlib.suppress(*_GONE):
        return msgspec.convert(client.get(f"/check-runs/{check_id}"), Check)
    return None


def _annotations(client: RepoClient, check: Check) -> list[Annotation]:
    with contextlib.suppress(*_GONE):
        return msgspec.convert(
            client.get(f"/check-runs/{check.id}/annotations", per_page=100), list[Annotation]
        )
    return []


@visits(LOCATE)
def locate(visit: Visit, sha: str) -> None:
    """GitHub's commit-to-pull-request endpoint omits forks, so this goes by the branch or by the head."""
    with visit.service.read() as db:
        commit = db.get(CiCommit, (visit.repo.id, sha))
    if commit is None or commit.pr or commit.branch == visit.repo.default_branch:
        return
    runs: list[WorkflowRun] = []
    with contextlib.suppress(*_GONE):
        runs = msgspec.convert(
            visit.client.get("/actions/runs", head_sha=sha)["workflow_runs"], list[WorkflowRun]
        )
    found = _pull_of(visit, sha, runs)
    with visit.write() as (db, repo):
        commit = db.get_one(CiCommit, (repo.id, sha))
        for run in runs:
            note_run(db, repo, run)
        if found:
            pull = note_pull(db, repo, found, live=False)
            place_on_pull(db, commit, pull.number, pull.base_sha)
            settle_later(db, commit)


def _pull_of(visit: Visit, sha: str, runs: list[WorkflowRun]) -> PullRequest | None:
    query: dict[str, Any] = {"state": "all", "sort": "updated", "direction": "desc", "per_page": 100}
    run = next((run for run in runs if run.event.startswith("pull_request")), None)
    if run and run.head_repository and run.head_repository.owner:
        query["head"] = f"{run.head_repository.owner.login}:{run.head_branch}"
    elif runs and all(run.head_branch == visit.repo.default_branch for run in runs):
        return None
    with contextlib.suppress(*_GONE):
        pulls = msgspec.convert(visit.client.get("/pulls", **query), list[PullRequest])
        exact = [pull for pull in pulls if pull.head and pull.head.sha == sha]
        # The branch may have moved on since the run.
        moved_on = [pull for pull in pulls if pull.state == "open" and "head" in query]
        return next(iter(exact + moved_on), None)
    return None


@visits(COMPARE)
def compare(visit: Visit, failure_id: str) -> None:
    with visit.service.read() as db:
        failure = db.get(CiFailure, int(failure_id))
        passed = failure and db.get(CiCommit, (failure.repo_id, failure.passed_sha or ""))
        if not (failure and passed):
            return
        pulls_base = select(Pull.base_ref).where(Pull.repo_id == failure.repo_id, Pull.number == failure.pr)
        base, log = passed.base_sha or db.scalar(pulls_base) or visit.repo.default_branch, failure.log
    fix = None
    with contextlib.suppress(*_GONE):
        sides = [
            visit.client.get(f"/compare/{base}...{sha}", per_page=1) for sha in (failure.sha, passed.sha)
        ]
        fix = fix_between(*msgspec.convert(sides, list[Comparison]))
    with visit.write() as (db, _):
        if (current := db.get(CiFailure, failure.id)) and current.passed_sha == passed.sha:
            current.difference = fix.difference if fix else "unknown"
            current.examined = as_json(examine(failure.jobs[0], log, fix)) if fix and fix.changes else None
            settle_later(db, passed)
