"""Turn GitHub's listings into the deliveries that webhooks would have brought, for the same inbox."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import select

from okl.base.times import DAY, MINUTE, moment, seconds
from okl.platform.store.session import Db, chunks
from okl.records.erasure import was_erased
from okl.records.inbox.receive import Checked, check, store
from okl.records.repos.tables import Repo
from okl.records.reviews.payloads import Commit
from okl.records.reviews.tables import Comment, Pull
from okl.remote.github.tables import FollowedRepo

Listed = dict[str, Any]
# The part of the API below which each kind of comment is listed.
AREAS = {"review_comment": "pulls", "issue_comment": "issues"}
# After a long outage, a reply to something older than this would only surprise.
FRESH_FOR = DAY
_PULL_NUMBER = re.compile(r"/pull/(\d+)#")


def time_of(listed: Listed, field: str = "updated_at") -> float:
    return seconds(datetime.fromisoformat(listed[field])) if listed.get(field) else 0


def can_push(repo: Listed) -> bool:
    """Whether the person whose token listed the repository has write access."""
    return bool(repo.get("permissions", {}).get("push"))


def as_pushed(listed: Listed) -> Commit:
    """A listed commit, as a push event gives it."""
    commit = listed["commit"]
    at = time_of(commit.get("committer") or {}, "date")
    return Commit(listed["sha"], commit["message"], moment(at) if at else None)


def timestamp(at: float) -> str:
    return f"{moment(max(at, 0)):%Y-%m-%dT%H:%M:%SZ}"


class Feed:
    """For one transaction. With `history`, all is silent, and what is live is left to the sync."""

    def __init__(self, db: Db, repo: Repo, link: FollowedRepo, *, history: bool = False) -> None:
        self._db, self._repo, self._link, self._history = db, repo, link, history

    def pulls(self, listed: Sequence[Listed]) -> None:
        known = self._known(Pull, Pull.number, [pull["number"] for pull in listed])
        for pull in listed:
            if action := _pull_action(pull, known.get(pull["number"])):
                fields = {"number": pull["number"], "pull_request": _trimmed(pull)}
                self.event("pull_request", action, fields, time_of(pull), time_of(pull))

    def comments(self, kind: str, listed: Sequence[Listed]) -> int:
        """Says how many were new. Comments on issues are passed over."""
        known = self._known(Comment, Comment.github_id, [each["id"] for each in listed], Comment.kind == kind)
        new = 0
        for comment in listed:
            stored, on_pull = known.get(comment["id"]), _PULL_NUMBER.search(comment["html_url"])
            if was_erased(self._db, comment["user"], time_of(comment, "created_at")):
                continue
            if on_pull and (stored is None or stored.revision < time_of(comment)):
                new += stored is None
                self._comment(kind, "edited" if stored else "created", int(on_pull[1]), comment)
        return new

    def deletion(self, comment: Comment) -> None:
        gone = {"id": comment.github_id, "created_at": timestamp(comment.created_at)}
        self._comment(comment.kind, "deleted", comment.pr, gone)

    def reviews(self, number: int, listed: Sequence[Listed]) -> None:
        known = self._known(
            Comment, Comment.github_id, [each["id"] for each in listed], Comment.kind == "review"
        )
        for review in listed:
            at = time_of(review, "submitted_at")  # a draft has none
            is_new = review["id"] not in known and not was_erased(self._db, review["user"], at)
            if at and is_new and review["body"]:
                fields = {
                    "review": review | {"state": review["state"].lower()},
                    "pull_request": {"number": number},
                }
                self.event("pull_request_review", "submitted", fields, at, at)

    def event(self, event: str, action: str, fields: Listed, created_at: float, updated_at: float) -> None:
        live = created_at >= self._link.linked_at and updated_at > self._db.now - FRESH_FOR
        payload = {"action": action, "repository": _described(self._repo), **fields}
        if not (live and self._history) and (checked := check(event, "polled", msgspec.json.encode(payload))):
            self._waiting(live).append(checked)

    def _comment(self, kind: str, action: str, number: int, comment: Listed) -> None:
        parent: Listed
        if kind == "review_comment":
            event, parent = "pull_request_review_comment", {"pull_request": {"number": number}}
        else:
            event, parent = "issue_comment", {"issue": {"number": number, "pull_request": {}}}
        self.event(
            event, action, {"comment": comment, **parent}, time_of(comment, "created_at"), time_of(comment)
        )

    def _waiting(self, live: bool) -> list[Checked]:
        """Deliveries are stored together, just before the commit."""
        db, key = self._db, (Feed, live)
        if key not in db.memo:
            db.memo[key] = []
            db.before_commit.append(lambda: store(db, db.memo.pop(key), live=live))
        waiting: list[Checked] = db.memo[key]
        return waiting

    def _known(
        self, table: type[Pull | Comment], column: Any, values: list[int], *more: Any
    ) -> dict[int, Any]:
        rows = select(column, table).where(table.repo_id == self._repo.id, *more)
        return {
            key: row for some in chunks(values) for key, row in self._db.execute(rows.where(column.in_(some)))
        }


def _described(repo: Repo) -> Listed:
    named = {"id": repo.github_id, "full_name": repo.name}
    return named | {"private": repo.private, "default_branch": repo.default_branch}


def _pull_action(pull: Listed, known: Pull | None) -> str | None:
    """None if the store is up to date."""
    state = "merged" if pull.get("merged_at") else pull["state"]
    is_current = known and known.revision >= time_of(pull) and known.head_sha == pull["head"]["sha"]
    if known and is_current and (known.merged_at or known.state == state):
        return None
    if state != "open":
        return "closed"
    if known is None or not known.head_sha:
        return "opened"
    if known.state == "closed":
        return "reopened"
    return "edited" if known.head_sha == pull["head"]["sha"] else "synchronize"


def _trimmed(pull: Listed) -> Listed:
    """Most of a listed pull request's size is two copies of its repository."""
    trimmed = {name: value for name, value in pull.items() if name != "_links"}
    for side in ("head", "base"):
        repo = pull[side].get("repo")
        trimmed[side] = pull[side] | {"repo": repo and {"id": repo["id"], "full_name": repo["full_name"]}}
    # A description can claim to revert another pull request, and its author can edit it after the merge.
    if pull.get("merged_at") and not _is_described_as_merged(trimmed):
        trimmed["body"] = None
    return trimmed


def _is_described_as_merged(pull: Listed) -> bool:
    """Never for a fork, whose author picks the branch's name and can edit within a second of the merge."""
    is_fresh = time_of(pull) <= time_of(pull, "merged_at") + MINUTE
    is_own_branch = pull["head"]["repo"] == pull["base"]["repo"]
    return is_own_branch and (is_fresh or pull["head"]["ref"].startswith("revert-"))
