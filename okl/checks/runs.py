"""Check a pull request or a merge group, keep the findings, and post the result."""

from okl.checks.changes import compared_change, pull_change
from okl.checks.judging import judge_change, with_dismissals
from okl.checks.publish import publish
from okl.checks.tables import CheckedRepo
from okl.detectors.findings import dismissals, lessons_in_play, note_findings, settle_findings
from okl.gate.rules import Rules
from okl.gate.serving import rules_of
from okl.gate.values import Report
from okl.github.visits import Visit
from okl.repos.tables import Repo
from okl.reviews.tables import Pull
from okl.store.session import Db
from okl.times import moment
from okl.work.registry import Later

_AFTER_A_PUSH = 5  # seconds


def check_pull(visit: Visit, number: int) -> None:
    with visit.service.read() as db:
        if (pull := db.get(Pull, (visit.repo.id, number))) is None or pull.state == "closed":
            return
        rules, flagged = rules_of(db, visit.repo), lessons_in_play(db, pull)
        visible = _is_visible(db, visit.repo, rules)
    merged = pull.state == "merged"
    if merged:  # Only what was reported before the merge can have been fixed or ignored.
        rules = Rules(tuple(each for each in rules.detectors if each.id in flagged), ())
    if not (flagged if merged else visible or rules.detectors):
        return
    if (change := pull_change(visit.client, number)) is None:
        raise Later(visit.service.clock() + _AFTER_A_PUSH)
    report = judge_change(visit.client, change, rules, moment(visit.service.clock()))
    with visit.write() as (db, repo):
        note_findings(db, repo.id, number, rules.detectors, report)
        if merged:
            settle_findings(db, pull)
        report = with_dismissals(report, dismissals(db, repo.id, number))
    if visible and not merged:
        _post(visit, change.head_sha, report)


def check_group(visit: Visit, base_sha: str, head_sha: str, base_ref: str) -> None:
    with visit.service.read() as db:
        rules, dismissed = rules_of(db, visit.repo), dismissals(db, visit.repo.id, None)
        if not _is_visible(db, visit.repo, rules):
            return
    change = compared_change(visit.client, base_sha, head_sha, base_ref)
    # Nobody can run a proof on a commit that GitHub has only just made.
    report = judge_change(visit.client, change, Rules(rules.detectors, ()), moment(visit.service.clock()))
    _post(visit, head_sha, with_dismissals(report, dismissed))


def _is_visible(db: Db, repo: Repo, rules: Rules) -> bool:
    shown = any(detector.level != "shadow" for detector in rules.detectors)
    return bool(shown or rules.proofs or db.get(CheckedRepo, repo.id))


def _post(visit: Visit, sha: str, report: Report) -> None:
    with visit.write() as (db, repo):
        db.execute(db.upsert(CheckedRepo).values(repo_id=repo.id, reruns=0).on_conflict_do_nothing())
        reruns = db.get_one(CheckedRepo, repo.id).reruns
    publish(visit.client, sha, report, str(reruns))
