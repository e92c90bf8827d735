"""Take a job's result and log from a CI system whose logs okl cannot fetch."""

from msgspec import Struct

from okl.engine.ci.explain import Explanation
from okl.learn.ci.commits import commit_of, place_on_branch, place_on_pull
from okl.learn.ci.results import JobReport, note_log, note_result
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.pulls import pull_numbered


class Sent(Struct, frozen=True, kw_only=True):
    sha: str
    job: str
    passed: bool
    pr: int | None = None
    branch: str | None = None
    url: str | None = None


def note_sent(db: Db, repo: Repo, sent: Sent, log: Explanation) -> None:
    """Sending the same thing again changes nothing."""
    key = f"sent-{'passed' if sent.passed else log.fingerprint}-{sent.job}"
    result = note_result(
        db, repo, JobReport(key, sent.sha, sent.job, sent.passed, db.now, sent.url), live=True
    )
    if not sent.passed:
        note_log(db, result, log)
    commit = commit_of(db, repo, sent.sha, db.now)
    if sent.pr and commit.pr is None:
        place_on_pull(db, commit, sent.pr, pull_numbered(db, repo, sent.pr).base_sha)
    elif not sent.pr:
        place_on_branch(db, commit, sent.branch)
