"""Work out the failures of a commit's pull request afresh, so that the order of events does not matter."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, and_, or_, select

from okl.base.times import DAY
from okl.engine.ci.fingerprint import resembles
from okl.engine.ci.outcomes import JobRun, Judgement, judge
from okl.learn.ci.answers import answer
from okl.learn.ci.commits import SETTLE
from okl.learn.ci.tables import CiCommit, CiFailure, CiResult
from okl.learn.ci.teaching import teach_family, withdraw
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull

COMPARE = "ci.compare"
_BASE_COMMITS = 30
_BY_DIFFERENCE = {"unchanged": "flaky", "rebased": "base"}
_ON_ITS_COMMIT = and_(CiCommit.repo_id == CiResult.repo_id, CiCommit.sha == CiResult.sha)


def settle(db: Db, repo: Repo, commit: CiCommit) -> None:
    pull = db.get(Pull, (repo.id, commit.pr)) if commit.pr else None
    scope = CiCommit.pr == commit.pr if pull else CiCommit.sha == commit.sha
    failed = _results(db, repo, scope, CiResult.family.is_not(None))
    if not failed:
        return
    passed = _results(
        db, repo, scope, CiResult.passed.is_(True), CiResult.job.in_({result.job for result in failed})
    )
    commits = db.scalars(select(CiCommit).where(CiCommit.repo_id == repo.id, scope)).all()
    pushed_at = {each.sha: each.pushed_at for each in commits}
    stored = select(CiFailure).where(CiFailure.repo_id == repo.id, CiFailure.sha.in_(pushed_at))
    stale = {(failure.sha, failure.family): failure for failure in db.scalars(stored)}
    runs, failures, changed = [_run(result) for result in (*failed, *passed)], [], set()
    for key, group in _grouped(failed).items():
        failure = stale.pop(key, None) or _new_failure(db, group[0], key[1])
        base = _base_runs(db, repo, pull, commits, group) if pull else []
        judgement = judge([_run(result) for result in group], runs, pushed_at, base)
        if _update(db, failure, group, pull, judgement):
            changed.add(failure.family)
        failures.append(failure)
    for failure in stale.values():
        withdraw(db, failure)
        db.delete(failure)
    for family in changed:
        teach_family(db, repo, family)
    if pull:
        answer(db, repo, pull, failures)
    if commit.branch:
        settle_recent(db, repo.id, CiFailure.family.in_(changed))


def settle_recent(db: Db, repo_id: int, which: ColumnElement[bool]) -> None:
    """For news that bears on other pull requests' failures."""
    recent = (CiFailure.repo_id == repo_id, CiFailure.noted_at > db.now - 7 * DAY, CiFailure.pr.is_not(None))
    for sha in db.scalars(select(CiFailure.sha).where(*recent, which).distinct()):
        enqueue(db, SETTLE, f"{repo_id}:{sha}")


def _results(db: Db, repo: Repo, *where: ColumnElement[bool]) -> Sequence[CiResult]:
    found = select(CiResult).join(CiCommit, _ON_ITS_COMMIT).where(CiCommit.repo_id == repo.id, *where)
    return db.scalars(found.order_by(CiResult.id)).all()


def _grouped(results: Sequence[CiResult]) -> dict[tuple[str, str], list[CiResult]]:
    """By commit and family. A status that names no cause gives way to a log that was sent for its job."""
    explained = {(result.sha, result.job) for result in results if result.fingerprint}
    groups: dict[tuple[str, str], list[CiResult]] = defaultdict(list)
    for result in results:
        if result.family and (result.fingerprint or (result.sha, result.job) not in explained):
            # Two logs that were read at the same moment could not know of each other's family.
            kin = (family for _, family in groups if resembles(family, result.family))
            groups[result.sha, next(kin, result.family)].append(result)
    return groups


def _run(result: CiResult) -> JobRun:
    return JobRun(
        result.workflow, result.job, result.sha, result.passed, result.fingerprint, result.finished_at
    )


def _base_runs(
    db: Db, repo: Repo, pull: Pull, commits: Sequence[CiCommit], group: list[CiResult]
) -> list[JobRun]:
    """Up to the merge, after which the base branch's failure may be this pull request's."""
    failed = group[0]
    until = min(failed.finished_at + DAY, pull.merged_at - 1 if pull.merged_at else float("inf"))
    on_base = select(CiCommit.sha).where(CiCommit.repo_id == repo.id, CiCommit.branch == pull.base_ref)
    before = on_base.where(CiCommit.pushed_at <= min(failed.finished_at, until))
    shas = [
        *db.scalars(before.order_by(CiCommit.pushed_at.desc()).limit(_BASE_COMMITS)),
        *db.scalars(
            on_base.where(CiCommit.pushed_at.between(failed.finished_at, until)).limit(_BASE_COMMITS)
        ),
        *(commit.base_sha for commit in commits if commit.sha == failed.sha),
    ]
    elsewhere = or_(CiCommit.pr.is_(None), CiCommit.pr != pull.number)
    read = or_(CiResult.passed, CiResult.family.is_not(None)) & CiResult.job.in_({each.job for each in group})
    return [_run(result) for result in _results(db, repo, CiCommit.sha.in_(shas), elsewhere, read)]


def _new_failure(db: Db, first: CiResult, family: str) -> CiFailure:
    failure = CiFailure(repo_id=first.repo_id, sha=first.sha, family=family, fingerprint=first.fingerprint)
    failure.url, failure.failed_at, failure.noted_at = first.url, first.finished_at, db.now
    failure.explanation, failure.jobs, failure.outcome, failure.live = first.explanation or {}, [], "", False
    db.add(failure)
    db.flush()
    return failure


def _update(db: Db, failure: CiFailure, group: list[CiResult], pull: Pull | None, judged: Judgement) -> bool:
    """Says whether lessons may be affected."""
    before = (failure.pr, failure.outcome, failure.passed_sha)
    if failure.passed_sha != judged.passed_sha:
        failure.passed_sha, failure.difference, failure.examined = judged.passed_sha, None, None
    failure.pr, failure.jobs = pull.number if pull else None, sorted({result.job for result in group})
    failure.live = any(result.live for result in group)
    failure.outcome = _BY_DIFFERENCE.get(failure.difference or "", judged.outcome)
    if failure.passed_sha and failure.difference is None:
        enqueue(db, COMPARE, f"{failure.repo_id}:{failure.id}")
    untaught = failure.examined is not None and failure.topic is None
    return untaught or before != (failure.pr, failure.outcome, failure.passed_sha)
