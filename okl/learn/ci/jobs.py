"""GitHub's CI events, and the work that follows them."""

import re

from sqlalchemy import delete, select

from okl.base.text.sanitise import clean_code
from okl.base.times import DAY, seconds
from okl.engine.lessons.values import LIVE
from okl.learn.ci.commits import SETTLE, commit_of, note_run, place_on_branch, place_on_pull, settle_later
from okl.learn.ci.companions import draft_companion
from okl.learn.ci.fetching import LIST_JOBS
from okl.learn.ci.payloads import CheckEvent, JobEvent, RunEvent, StatusEvent
from okl.learn.ci.reports import explain_report, explain_words, is_actions
from okl.learn.ci.results import PASSED, JobReport, note_job, note_log, note_result, read_or_note, report_of
from okl.learn.ci.settling import settle, settle_recent
from okl.learn.ci.tables import CiCommit, CiFailure
from okl.learn.ci.teaching import vouch
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import every, job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.erasure import PersonErased
from okl.records.inbox.handlers import Arrival
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.sources import source_changed
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.repos.trust import GHOST, TrustChanged
from okl.records.reviews.payloads import PullEvent
from okl.records.reviews.tables import Pull
from okl.remote.github.connection import app_id, link_of
from okl.remote.github.manifest import CHECK_NAME, REVIEW_NAME

RESULTS_KEPT, FAILURES_KEPT = 90 * DAY, 365 * DAY
# Statuses have no state for it, so CI systems report a cancelled build as an error.
_CANCELLED = re.compile(r"(?i)\b(?:cancell?ed|aborted|superseded)\b")


def job_completed(db: Db, event: JobEvent, arrival: Arrival) -> None:
    note_job(db, arrival.repo, event.workflow_job, arrival.live)


def run_completed(db: Db, event: RunEvent, arrival: Arrival) -> None:
    repo, run = arrival.repo, event.workflow_run
    note_run(db, repo, run)
    if link_of(db, repo.id) and run.conclusion in PASSED:
        # Polling may see a run only after its re-run, and the attempt before is what shows a flaky job.
        for attempt in range(max(run.run_attempt - 1, 1), run.run_attempt + 1):
            enqueue(db, LIST_JOBS, f"{repo.id}:{run.id}:{attempt}:{'live' if arrival.live else 'past'}")


def check_completed(db: Db, event: CheckEvent, arrival: Arrival) -> None:
    repo, check = arrival.repo, event.check_run
    if check.name in (CHECK_NAME, REVIEW_NAME) or (check.app and check.app.id == app_id(db)):
        return
    if is_actions(check):
        note_job(db, repo, check, arrival.live)
    elif report := report_of(check):
        result = note_result(db, repo, report, arrival.live)
        if check.check_suite:  # its branch is null for a fork
            place_on_branch(db, commit_of(db, repo, report.sha, 0), check.check_suite.head_branch)
        if not result.passed and check.output and check.output.annotations_count:
            read_or_note(db, repo, result, check.id, explain_report(check))
        elif not result.passed:
            note_log(db, result, explain_report(check))


def status_set(db: Db, status: StatusEvent, arrival: Arrival) -> None:
    passed = PASSED.get(status.state)
    if (
        passed is None
        or status.context in (CHECK_NAME, REVIEW_NAME)
        or _CANCELLED.search(status.description or "")
    ):
        return
    at = seconds(status.created_at)
    report = JobReport(f"status-{status.id}", status.sha, status.context, passed, at, status.target_url)
    result = note_result(db, arrival.repo, report, arrival.live)
    for branch in status.branches:
        if branch.commit.sha == status.sha:
            place_on_branch(db, commit_of(db, arrival.repo, status.sha, at), branch.name)
    if not passed:
        note_log(db, result, explain_words(status.description))


def remember_head(db: Db, event: PullEvent, arrival: Arrival) -> None:
    """Every head, since a pull request keeps only its newest and a late event may bring an older one."""
    pull, repo = event.pull_request, arrival.repo
    if not (pull.head and pull.head.sha):
        return
    sha = clean_code(pull.head.sha[:64])
    with db.no_autoflush:  # so that a batch's rows are written together
        commit = db.memo.get(key := (CiCommit, repo.id, sha)) or db.get(CiCommit, (repo.id, sha))
    if commit:
        settle_later(db, commit)
    else:
        db.add(commit := CiCommit(repo_id=repo.id, sha=sha, pushed_at=0, noted_at=db.now))
        db.memo[key] = commit
    place_on_pull(db, commit, pull.number, clean_code(((pull.base and pull.base.sha) or "")[:64]))
    if commit.pr == pull.number:
        commit.pushed_at = seconds(pull.updated_at) or db.now


@job(SETTLE)
def settle_commit(service: Service, key: str) -> None:
    repo_id, sha = key.split(":", 1)
    with service.write() as db:
        if db.get(Repo, int(repo_id)):
            repo = lock_repo(db, int(repo_id))
            if commit := db.get(CiCommit, (repo.id, sha)):
                settle(db, repo, commit)


def follow_trust(db: Db, event: TrustChanged) -> None:
    theirs = select(Source).join(CiFailure, CiFailure.source_id == Source.id)
    for source in db.scalars(
        theirs.where(CiFailure.repo_id == event.repo.id, Source.author == event.login)
    ).all():
        if vouch(db, event.repo, source):
            source_changed(db, source)


def follow_lesson(db: Db, event: LessonChanged) -> None:
    if event.lesson.origin == "ci" or event.lesson.kind == "ci":
        enqueue(db, "ci.lesson", event.lesson.id)


@job("ci.lesson")
def apply_lesson(service: Service, lesson_id: str) -> None:
    """Draft its detector, and bring the comments that may cite it up to date."""
    with service.write() as db:
        if lesson := db.get(Lesson, int(lesson_id)):
            lock_repo(db, lesson.repo_id)
            db.refresh(lesson)
            if lesson.state in LIVE:
                draft_companion(db, lesson)
            its = select(CiFailure.family).join(Source).where(Source.lesson_id == lesson.id)
            settle_recent(db, lesson.repo_id, CiFailure.family.in_(db.scalars(its).all()))


def erase_their_logs(db: Db, event: PersonErased) -> None:
    """Their pull requests have just lost their author's name."""
    theirs = select(Pull.number).where(Pull.repo_id == event.repo.id, Pull.author == GHOST)
    for table in (CiCommit, CiFailure):
        db.execute(delete(table).where(table.repo_id == event.repo.id, table.pr.in_(theirs)))


@every(DAY, "ci.prune")
def prune(service: Service) -> None:
    """A failure that is a source stays."""
    with service.write() as db:
        db.execute(delete(CiCommit).where(CiCommit.noted_at < db.now - RESULTS_KEPT))
        old = (CiFailure.noted_at < db.now - FAILURES_KEPT, CiFailure.source_id.is_(None))
        db.execute(delete(CiFailure).where(*old))
