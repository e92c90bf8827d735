"""Check a pull request or a merge group, keep the findings, and post the result."""

from okl.enforce.checks.asking import begin_checking, gets_checks
from okl.enforce.checks.changes import compared_change, pull_change
from okl.enforce.checks.judging import judge_change, with_dismissals
from okl.enforce.checks.publish import publish
from okl.enforce.checks.tables import CheckedRepo
from okl.enforce.detectors.findings import dismissals, lessons_in_play, note_findings, settle_findings
from okl.enforce.gate.serving import rules_of
from okl.engine.gate.values import Report
from okl.engine.rules import Rules
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull
from okl.remote.github.repo_jobs import RepoContext


def check_pull(context: RepoContext, number: int) -> None:
    with context.service.read() as db:
        if (pull := db.get(Pull, (context.repo.id, number))) is None or pull.state == "closed":
            return
        if pull.is_on_side_branch:
            return
        rules, flagged = rules_of(db, context.repo), lessons_in_play(db, pull)
        visible = is_visible(db, context.repo, rules)
    merged = pull.state == "merged"
    if merged:  # Only what was reported before the merge can have been fixed or ignored.
        rules = Rules(tuple(each for each in rules.detectors if each.id in flagged), ())
    if not (flagged if merged else visible or rules.detectors):
        return
    if (change := pull_change(context, number)) is None:
        return
    # After the merge, the default branch may have its code from this very pull request.
    report = judge_change(context, change, rules, None if merged else context.repo.default_branch)
    with context.write() as (db, repo):
        note_findings(db, repo.id, number, rules.detectors, report)
        if merged and change.complete:  # a finding in a file that is not listed would pass for fixed
            settle_findings(db, pull)
        report = with_dismissals(report, dismissals(db, repo.id, number))
    if visible and not merged:
        _post(context, change.head_sha, report)


def check_group(context: RepoContext, base_sha: str, head_sha: str, base_ref: str) -> None:
    with context.service.read() as db:
        rules, dismissed = rules_of(db, context.repo), dismissals(db, context.repo.id, None)
        if not is_visible(db, context.repo, rules):
            return
    change = compared_change(context.client, base_sha, head_sha, base_ref)
    # Nobody can run a proof on a commit that GitHub has only just made.
    report = judge_change(context, change, Rules(rules.detectors, ()), context.repo.default_branch)
    _post(context, head_sha, with_dismissals(report, dismissed))


def is_visible(db: Db, repo: Repo, rules: Rules) -> bool:
    shown = any(detector.level != "shadow" for detector in rules.detectors)
    return bool(shown or rules.proofs or db.get(CheckedRepo, repo.id))


def _post(context: RepoContext, sha: str, report: Report) -> None:
    with context.write() as (db, repo):
        if not gets_checks(repo):  # switched off since this check was asked for
            return
        reruns = begin_checking(db, repo).reruns
    publish(context.client, sha, report, str(reruns))
