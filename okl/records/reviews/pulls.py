"""Keep each pull request in its newest known state, and tell when it reaches the default branch."""

import re
from dataclasses import dataclass

from msgspec import UNSET
from sqlalchemy import ColumnDefault, bindparam, select

from okl.base.fields import web_address
from okl.base.times import seconds
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.repos.registry import repo_named
from okl.records.repos.settings import SettingsChanged
from okl.records.repos.tables import Repo
from okl.records.reviews.payloads import PullRequest, clean_field
from okl.records.reviews.tables import LandedCommit, Pull
from okl.records.reviews.trunks import Trunks

# GitHub's Revert button writes the first form.
_REVERTS = re.compile(
    r"^reverts ([\w.-]{1,100}/[\w.-]{1,100})?#(\d{1,9})\b", re.IGNORECASE | re.MULTILINE | re.ASCII
)
_ON_SIDE_BRANCH = (Pull.state == "open") & Pull.merged_at.is_not(None)
_NUMBERED = select(Pull).filter_by(repo_id=bindparam("repo"), number=bindparam("number"))
_MERGED_INTO = (
    select(Pull).filter_by(repo_id=bindparam("repo"), base_ref=bindparam("branch")).where(_ON_SIDE_BRANCH)
)
_BLANK = {each.name: each.default.arg for each in Pull.__table__.c if isinstance(each.default, ColumnDefault)}


@dataclass(frozen=True)
class PullChanged:
    """A pull request is new, or its state or head changed, or it was reverted."""

    repo: Repo
    pull: Pull
    live: bool
    state_changed: bool
    head_changed: bool = False


def pull_numbered(db: Db, repo: Repo, number: int) -> Pull:
    """A blank, open pull request stands in for one that has not been described yet."""
    key = (Pull, repo.id, number)
    if key not in db.memo:
        with db.no_autoflush:
            found = db.scalar(_NUMBERED, {"repo": repo.id, "number": number})
        if found is None:
            db.add(found := Pull(repo_id=repo.id, number=number, **_BLANK))
        db.memo[key] = found
    pull: Pull = db.memo[key]
    return pull


def note_pull(db: Db, trunks: Trunks, seen: PullRequest, live: bool, action: str | None = None) -> Pull:
    """`action` is given for the pull request's own events, which win a tie against a comment's copy of it."""
    pull = pull_numbered(db, repo := trunks.repo, seen.number)
    state_before, head_before = (pull.state, pull.is_on_side_branch), pull.head_sha
    revision = seconds(seen.updated_at) + {None: 0, "reopened": 0.3, "closed": 0.2}.get(action, 0.1)
    if revision > pull.revision:
        pull.revision = revision
        _describe(pull, seen)
    if seen.head and revision >= pull.head_revision:
        pull.head_revision = revision
        _place(repo, pull, seen)
    if seen.merged or seen.merged_at:  # a merge is final, whatever its payload's age
        pull.state = "merged" if pull.state == "merged" else "open"
        pull.merged_at = seconds(seen.merged_at) or pull.merged_at or seconds(seen.updated_at)
        pull.merge_sha = clean_field(seen.merge_commit_sha, 64) or pull.merge_sha
        # Only the description that was merged counts: its author can edit it afterwards.
        if action == "closed" and (target := _reverted_number(db, repo, seen)):
            note_revert(db, repo, pull, target, live)
    # A general comment names no base, and the pull request's own event is still to come.
    is_base_untold = not pull.base_ref and action is not None
    landed = _arrive(
        db, pull, is_on_trunk=pull.is_on_side_branch and (is_base_untold or pull.base_ref in trunks)
    )
    state_changed = (pull.state, pull.is_on_side_branch) != state_before
    head_changed = pull.head_sha != head_before
    if state_changed or head_changed:
        emit(db, PullChanged(repo, pull, live, state_changed, head_changed))
    # Its branch may be named only now, after a general comment told of its merge.
    if landed or (head_changed and pull.state == "merged"):
        _follow_landing(db, repo, pull, live)
    return pull


def land_if_arrived(db: Db, repo: Repo, pull: Pull, live: bool) -> None:
    if _arrive(db, pull, is_on_trunk=pull.is_on_side_branch and pull.base_ref in Trunks(repo)):
        emit(db, PullChanged(repo, pull, live, state_changed=True))
        _follow_landing(db, repo, pull, live)


def follow_new_trunks(db: Db, repo: Repo, live: bool) -> None:
    """A side branch may have become the default branch, or a release branch."""
    branches = select(Pull.base_ref).where(Pull.repo_id == repo.id, _ON_SIDE_BRANCH).distinct()
    for branch in db.scalars(branches).all():
        if branch in Trunks(repo):
            _land_merges_into(db, repo, branch, live)


def _land_merges_into(db: Db, repo: Repo, branch: str, live: bool) -> None:
    for pull in db.scalars(_MERGED_INTO, {"repo": repo.id, "branch": branch}).all():
        land_if_arrived(db, repo, pull, live)


def follow_release_branches(db: Db, event: SettingsChanged) -> None:
    follow_new_trunks(db, event.repo, live=False)


def _arrive(db: Db, pull: Pull, is_on_trunk: bool) -> bool:
    """Mark it as merged if it has newly reached a trunk, in whatever way. Says whether it has."""
    if pull.state != "closed" and not pull.is_on_side_branch:
        return False
    if not (is_on_trunk or _was_carried(db, pull)):
        its_own = (LandedCommit.pr == pull.number) | (LandedCommit.sha == pull.merge_sha)
        commits = select(LandedCommit).where(LandedCommit.repo_id == pull.repo_id, its_own)
        if (commit := db.scalar(commits.order_by(LandedCommit.at.desc()).limit(1))) is None:
            return False
        pull.merge_sha, pull.merged_at = commit.sha, pull.merged_at or commit.at
    pull.state = "merged"
    return True


def _was_carried(db: Db, pull: Pull) -> bool:
    """By a later pull request of the branch that it was merged into. A fork's branch only shares the name."""
    if pull.merged_at is None or not pull.base_ref:
        return False
    carriers = select(Pull.number).filter_by(
        repo_id=pull.repo_id, head_ref=pull.base_ref, state="merged", from_fork=False
    )
    return db.scalar(carriers.where(Pull.merged_at >= pull.merged_at).limit(1)) is not None


def _follow_landing(db: Db, repo: Repo, pull: Pull, live: bool) -> None:
    if pull.reverts:
        note_revert(db, repo, pull, pull.reverts, live)
    _land_merges_into(db, repo, pull.head_ref, live)


def note_revert(db: Db, repo: Repo, merged: Pull, target: int, live: bool) -> None:
    """`merged` undoes pull request `target`, once it has landed. Reverting a revert brings the first change back."""
    if target >= merged.number:
        return
    merged.reverts = target
    while merged.reverts and merged.state == "merged":
        undone = pull_numbered(db, repo, merged.reverts)
        set_reverted(db, repo, undone, not merged.reverted, live)
        merged = undone


def set_reverted(db: Db, repo: Repo, pull: Pull, reverted: bool, live: bool) -> None:
    if pull.reverted != reverted:
        pull.reverted = reverted
        emit(db, PullChanged(repo, pull, live, state_changed=True))


def _describe(pull: Pull, seen: PullRequest) -> None:
    if pull.state != "merged" and pull.merged_at is None:
        pull.state = "closed" if seen.state == "closed" else "open"
    pull.title, pull.url = clean_field(seen.title, 300), web_address(seen.html_url)
    pull.author, pull.author_id, pull.author_is_bot, pull.association = seen.person


def _place(repo: Repo, pull: Pull, seen: PullRequest) -> None:
    head, base = seen.head, seen.base
    if head:
        pull.head_ref, pull.head_sha = clean_field(head.ref, 300), clean_field(head.sha, 64)
        if head.repo is not UNSET:
            pull.from_fork = head.repo is None or head.repo.id != repo.github_id
    if base:
        pull.base_ref, pull.base_sha = clean_field(base.ref, 300), clean_field(base.sha, 64)


def _reverted_number(db: Db, repo: Repo, seen: PullRequest) -> int | None:
    found = _REVERTS.search(seen.body or "") if "revert" in (seen.title or "").lower() else None
    return int(found[2]) if found and (not found[1] or repo_named(db, found[1]) is repo) else None
