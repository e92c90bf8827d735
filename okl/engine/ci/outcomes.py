"""What became of a failure, judged from the other results of its jobs."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from okl.engine.ci.fingerprint import resembles

# `repeated`: it failed the same way on a later commit, which is the one that a fix is paired with.
Outcome = Literal["open", "repeated", "fixed", "flaky", "base"]


class JobRun(NamedTuple):
    """One result of one job."""

    workflow: str
    job: str
    sha: str
    passed: bool
    fingerprint: str
    finished_at: float

    def same_job(self, other: "JobRun") -> bool:
        """A check run does not name its workflow."""
        workflows = {self.workflow, other.workflow} - {""}
        return self.job == other.job and len(workflows) < 2

    def same_failure(self, other: "JobRun") -> bool:
        if self.passed or other.passed:
            return False
        if self.fingerprint or other.fingerprint:
            return resembles(self.fingerprint, other.fingerprint)
        return self.same_job(other)


class Judgement(NamedTuple):
    outcome: Outcome
    passed_sha: str | None = None


def judge(
    failed: Sequence[JobRun], runs: Sequence[JobRun], pushed_at: Mapping[str, float], base: Sequence[JobRun]
) -> Judgement:
    """`failed` show one failure on one commit. `runs` are all on its pull request, `base` on the base branch.

    Commits are ordered by when they were pushed, because an old commit's job may finish last.
    """
    sha = failed[0].sha
    if any(run.passed and run.sha == sha and run.same_job(each) for run in runs for each in failed):
        return Judgement("flaky")
    if any(each.same_failure(run) for each in failed for run in _around(each, base)):
        return Judgement("base")
    later = (commit for commit in pushed_at if pushed_at[commit] > pushed_at[sha])
    for commit in sorted(later, key=pushed_at.__getitem__):
        there = [run for run in runs if run.sha == commit]
        if all(any(run.passed and run.same_job(each) for run in there) for each in failed):
            return Judgement("fixed", commit)
        if any(failed[0].same_failure(run) for run in there):
            return Judgement("repeated")
    return Judgement("open")


def _around(failed: JobRun, base: Sequence[JobRun]) -> list[JobRun]:
    """The base branch's last word on that job before the failure, and its first one after."""
    same = sorted((run for run in base if run.same_job(failed)), key=lambda run: run.finished_at)
    before = [run for run in same if run.finished_at <= failed.finished_at]
    return before[-1:] + same[len(before) :][:1]
