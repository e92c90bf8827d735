"""What CI events leave out, and okl asks GitHub for: jobs, logs, the pull request and the fix."""

import contextlib
import io
from typing import Any, cast

import msgspec
from sqlalchemy import select

from okl.base.errors import Forbidden, NotFound
from okl.base.json import as_json
from okl.base.times import MINUTE, seconds
from okl.engine.ci.curation import examine
from okl.engine.ci.explain import Explanation, explain
from okl.engine.ci.fixes import CiFix, CommitComparison, fix_between
from okl.learn.ci.commits import LOCATE, note_run, place_on_pull, settle_later
from okl.learn.ci.payloads import Annotation, CheckRun, WorkflowJob, WorkflowRun
from okl.learn.ci.reports import explain_report, is_actions
from okl.learn.ci.results import NO_LOG, READ, note_job, note_log
from okl.learn.ci.settling import COMPARE
from okl.learn.ci.tables import CiCommit, CiFailure, CiResult
from okl.platform.jobs.registry import Later
from okl.platform.store.session import Db
from okl.records.reviews.payloads import PullRequest
from okl.records.reviews.pulls import note_pull
from okl.records.reviews.tables import Pull
from okl.records.reviews.trunks import Trunks
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_client import RepoClient
from okl.remote.github.repo_jobs import RepoContext, repo_job

LIST_JOBS = "ci.list_jobs"
# Expired, deleted, force-pushed away, or beyond the token's permissions: asking again does not help.
_GONE = (NotFound, Forbidden, Rejected)
# A job's event can arrive before its log has been stored.
_LOG_DELAY = MINUTE


@repo_job(LIST_JOBS)
def list_jobs(context: RepoContext, subject: str) -> None:
    run_id, attempt, live = subject.split(":")
    with contextlib.suppress(*_GONE):
        jobs = context.client.by_name(f"/actions/runs/{run_id}/attempts/{attempt}/jobs")
        listed = list(context.client.each(jobs, "jobs"))
        with context.write() as (db, repo):
            for job in msgspec.convert(listed, list[WorkflowJob]):
                note_job(db, repo, job, live == "live")


@repo_job(READ)
def read_log(context: RepoContext, subject: str) -> None:
    result_id, check_id = map(int, subject.split(":"))
    with context.service.read() as db:
        result = db.get(CiResult, result_id)
        if result is None or result.explanation is not None:
            return
        commit = db.get_one(CiCommit, (result.repo_id, result.sha))
    log = _job_log(context.client, check_id)
    if log is None:
        check = _check(context.client, check_id)
        if check and is_actions(check) and 0 <= db.now - result.finished_at < _LOG_DELAY:
            raise Later(result.finished_at + _LOG_DELAY)
        log = explain_report(check, _annotations(context.client, check)) if check else NO_LOG
    with context.write() as (db, _):
        note_log(db, db.get_one(CiResult, result_id), log)
        settle_later(db, commit)


def _job_log(client: RepoClient, job_id: int) -> Explanation | None:
    with (
        contextlib.suppress(*_GONE),
        client.download(client.by_name(f"/actions/jobs/{job_id}/logs")) as stream,
    ):
        return explain(io.BufferedReader(cast(io.RawIOBase, stream)))
    return None


def _check(client: RepoClient, check_id: int) -> CheckRun | None:
    with contextlib.suppress(*_GONE):
        return msgspec.convert(client.get(f"/check-runs/{check_id}"), CheckRun)
    return None


def _annotations(client: RepoClient, check: CheckRun) -> list[Annotation]:
    with contextlib.suppress(*_GONE):
        return msgspec.convert(
            client.get(f"/check-runs/{check.id}/annotations", per_page=100), list[Annotation]
        )
    return []


@repo_job(LOCATE)
def locate(context: RepoContext, sha: str) -> None:
    """GitHub's commit-to-pull-request endpoint omits forks, so this goes by the branch or by the head."""
    with context.service.read() as db:
        commit = db.get(CiCommit, (context.repo.id, sha))
    if commit is None or commit.pr or commit.branch == context.repo.default_branch:
        return
    runs: list[WorkflowRun] = []
    with contextlib.suppress(*_GONE):
        runs = msgspec.convert(
            context.client.get("/actions/runs", head_sha=sha)["workflow_runs"], list[WorkflowRun]
        )
    found = _pull_of(context, sha, runs)
    with context.write() as (db, repo):
        commit = db.get_one(CiCommit, (repo.id, sha))
        for run in runs:
            note_run(db, repo, run)
        if found:
            pull = note_pull(db, Trunks(repo), found, live=False)
            place_on_pull(db, commit, pull.number, pull.base_sha)
            settle_later(db, commit)


def _pull_of(context: RepoContext, sha: str, runs: list[WorkflowRun]) -> PullRequest | None:
    query: dict[str, Any] = {"state": "all", "sort": "updated", "direction": "desc", "per_page": 100}
    pushed = [run for run in runs if run.event == "push" and run.head_branch != context.repo.default_branch]
    run = next(iter([run for run in runs if run.event.startswith("pull_request")] + pushed), None)
    if run and run.head_repository and run.head_repository.owner:
        query["head"] = f"{run.head_repository.owner.login}:{run.head_branch}"
    elif runs and all(run.head_branch == context.repo.default_branch for run in runs):
        return None
    with contextlib.suppress(*_GONE):
        pulls = msgspec.convert(context.client.get("/pulls", **query), list[PullRequest])
        exact = [pull for pull in pulls if pull.head and pull.head.sha == sha]
        if exact or not (run and "head" in query):
            return next(iter(exact), None)
        # Since the run, the branch may have moved on, been merged, and been used again.
        began = seconds(run.created_at)
        unfinished = [pull for pull in pulls if pull.state == "open" or seconds(pull.closed_at) >= began]
        return min(unfinished, key=lambda pull: pull.number, default=None)
    return None


@repo_job(COMPARE)
def compare(context: RepoContext, failure_id: str) -> None:
    with context.service.read() as db:
        failure = db.get(CiFailure, int(failure_id))
        passed = failure and db.get(CiCommit, (failure.repo_id, failure.passed_sha or ""))
        if not (failure and passed):
            return
        pulls_base = select(Pull.base_ref).where(Pull.repo_id == failure.repo_id, Pull.number == failure.pr)
        base = passed.base_sha or db.scalar(pulls_base) or context.repo.default_branch
    fix = None
    with contextlib.suppress(*_GONE):
        sides = [
            context.client.get(f"/compare/{base}...{sha}", per_page=1) for sha in (failure.sha, passed.sha)
        ]
        fix = fix_between(*msgspec.convert(sides, list[CommitComparison]))
    with context.write() as (db, _):
        if (current := db.get(CiFailure, failure.id)) and current.passed_sha == passed.sha:
            note_fix(db, current, fix)


def note_fix(db: Db, failure: CiFailure, fix: CiFix | None) -> None:
    """`fix` is what changed between the commit that failed and the one that passed, if that is known."""
    failure.difference = fix.difference if fix else "unknown"
    failure.examined = as_json(examine(failure.jobs[0], failure.log, fix)) if fix and fix.changes else None
    settle_later(db, db.get_one(CiCommit, (failure.repo_id, failure.passed_sha)))
