"""Check a pull request or a merge group, keep the findings, and post the result."""

from msgspec.structs import replace

from okl.checks.changes import compared_change, pull_change
from okl.checks.judging import judge_change, with_dismissals
from okl.checks.publish import publish
from okl.checks.tables import CheckedRepo
from okl.detectors.findings import dismissals, lessons_in_play, note_findings, settle_findings
from okl.gate.rules import Rules
from okl.gate.serving import rules_of
from okl.gate.values import Report
from okl.github.connection import client_for
from okl.github.repo_client import RepoClient
from okl.repos.registry import lock_repo
from okl.repos.tables import Repo
from okl.reviews.tables import Pull
from okl.service import Service
from okl.times import moment
from okl.work.registry import Later

_AFTER_A_PUSH = 5  # seconds


def check_pull(service: Service, repo_id: int, number: int) -> None:
    with service.read() as db:
        repo, pull = db.get(Repo, repo_id), db.get(Pull, (repo_id, number))
        if repo is None or pull is None or pull.state == "closed":
            return
        rules, checked, flagged = rules_of(db, repo), db.get(CheckedRepo, repo_id), lessons_in_play(db, pull)
    merged = pull.state == "merged"
    if merged:  # Only what was reported before the merge can have been fixed or ignored.
        rules = Rules(tuple(each for each in rules.detectors if each.id in flagged), ())
    wanted = flagged if merged else rules.detectors or rules.proofs or checked
    if not wanted or (client := client_for(service, repo)) is None:
        return
    if (change := pull_change(client, number)) is None:
        raise Later(service.clock() + _AFTER_A_PUSH)
    report = judge_change(client, change, rules, moment(service.clock()))
    with service.write() as db:
        lock_repo(db, repo_id)
        note_findings(db, repo_id, number, rules.detectors, report)
        if merged:
            settle_findings(db, pull)
        report = with_dismissals(report, dismissals(db, repo_id, number))
    if not merged and (checked or _is_visible(rules)):
        _post(service, client, repo_id, change.head_sha, report)


def check_group(service: Service, repo_id: int, base_sha: str, head_sha: str, base_ref: str) -> None:
    with service.read() as db:
        if (repo := db.get(Repo, repo_id)) is None:
            return
        rules, checked, dismissed = rules_of(db, repo), db.get(CheckedRepo, repo_id), dismissals(db, repo_id, None)
    if (checked or _is_visible(rules)) and (client := client_for(service, repo)):
        change = compared_change(client, base_sha, head_sha, base_ref)
        # Nobody can run a proof on a commit that GitHub has only just made.
        report = judge_change(client, change, replace(rules, proofs=()), moment(service.clock()))
        _post(service, client, repo_id, head_sha, with_dismissals(report, dismissed))


def _is_visible(rules: Rules) -> bool:
    return bool(rules.proofs) or any(detector.level != "shadow" for detector in rules.detectors)


def _post(service: Service, client: RepoClient, repo_id: int, sha: str, report: Report) -> None:
    with service.write() as db:
        db.execute(db.upsert(CheckedRepo).values(repo_id=repo_id, reruns=0).on_conflict_do_nothing())
        reruns = db.get_one(CheckedRepo, repo_id).reruns
    publish(client, sha, report, str(reruns))
