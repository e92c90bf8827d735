"""Store each job's result once. The caller has locked the repository."""

import re
from typing import NamedTuple

from sqlalchemy import select

from okl.base.fields import web_address
from okl.base.json import as_json
from okl.base.text.sanitise import clean_code
from okl.base.times import seconds
from okl.engine.ci.curation import does_not_count
from okl.engine.ci.explain import Explanation
from okl.engine.ci.fingerprint import resembles
from okl.learn.ci.commits import commit_of, settle_later
from okl.learn.ci.payloads import Finished, WorkflowJob
from okl.learn.ci.tables import CiFailure, CiResult
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.remote.github.connection import link_of

READ = "ci.read"
NO_LOG = Explanation(excerpt=[], fingerprint="", causes=[], command="")
# Cancelled, skipped and neutral runs say nothing about the code.
PASSED = {"success": True, "failure": False, "timed_out": False, "error": False}
_RECENT_FAILURES = 5000
_MATRIX_VALUES = re.compile(r" \(.*")


class JobReport(NamedTuple):
    key: str
    sha: str
    job: str
    passed: bool
    finished_at: float
    url: str | None = None
    workflow: str | None = None
    started_at: float = 0


def report_of(finished: Finished, workflow: str | None = None) -> JobReport | None:
    """An Actions job and its check run share one id. Another app may turn one check run from red to green."""
    if (passed := PASSED.get(finished.conclusion or "")) is None:
        return None
    return JobReport(
        key=f"check-{finished.id}-{'passed' if passed else 'failed'}",
        sha=finished.head_sha,
        job=finished.name or "",
        passed=passed,
        finished_at=seconds(finished.completed_at),
        url=finished.html_url,
        workflow=workflow,
        started_at=seconds(finished.started_at),
    )


def note_result(db: Db, repo: Repo, report: JobReport, live: bool) -> CiResult:
    """A failure counts once `note_log` has been called for it."""
    commit = commit_of(db, repo, report.sha, report.started_at or report.finished_at)
    known = (CiResult.repo_id == repo.id, CiResult.sha == report.sha, CiResult.key == report.key)
    if (result := db.scalar(select(CiResult).where(*known))) is None:
        result = CiResult(repo_id=repo.id, sha=report.sha, key=report.key, workflow="", live=live)
        result.job, result.passed = clean_code(report.job)[:200], report.passed
        result.url, result.finished_at = web_address(report.url), report.finished_at or db.now
        db.add(result)
        db.flush()
    result.workflow = result.workflow or clean_code(report.workflow or "")[:200]
    result.live |= live
    settle_later(db, commit)
    return result


def note_job(db: Db, repo: Repo, job: Finished, live: bool) -> None:
    """For a job of GitHub Actions, whose log can be downloaded."""
    if report := report_of(job, job.workflow_name if isinstance(job, WorkflowJob) else None):
        result = note_result(db, repo, report, live)
        if not result.passed and result.explanation is None:
            read_or_note(db, repo, result, job.id, NO_LOG)


def read_or_note(db: Db, repo: Repo, result: CiResult, check_id: int, known: Explanation) -> None:
    """Ask GitHub for more than is `known`, if okl has credentials."""
    if link_of(db, repo.id):
        enqueue(db, READ, f"{repo.id}:{result.id}:{check_id}")
    else:
        note_log(db, result, known)


def note_log(db: Db, result: CiResult, log: Explanation) -> None:
    result.explanation, result.fingerprint = as_json(log), log.fingerprint
    if does_not_count(log):
        result.family = None
    elif log.fingerprint:
        result.family = family_of(db, result.repo_id, log.fingerprint) or log.fingerprint
    else:
        result.family = f"job:{_MATRIX_VALUES.sub('', result.job)}"


def family_of(db: Db, repo_id: int, fingerprint: str) -> str | None:
    """A family is named after its first fingerprint. Comparing with that alone keeps it from drifting."""
    recent = select(CiFailure.family).where(CiFailure.repo_id == repo_id).order_by(CiFailure.failed_at.desc())
    families = dict.fromkeys(db.scalars(recent.limit(_RECENT_FAILURES)))
    if fingerprint in families:
        return fingerprint
    return next((family for family in families if resembles(family, fingerprint)), None)
