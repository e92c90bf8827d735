"""Commits that reach the default branch, which is how a bot, a rebase or `git merge` lands a pull request."""

import re
from collections.abc import Iterable

from sqlalchemy import select

from okl.base.text.sanitise import clean_code
from okl.base.times import seconds
from okl.platform.store.session import Db, chunks
from okl.records.repos.registry import repo_named
from okl.records.repos.tables import Repo
from okl.records.reviews.payloads import Commit
from okl.records.reviews.pulls import land_if_arrived
from okl.records.reviews.tables import LandedCommit, Pull

# As the tools of Node.js, PyTorch, Meta, Go, Copybara, Angular, curl, Spark and GitHub write them.
_TRAILER = re.compile(
    r"^(?:PR-URL|Pull[ -]Request(?:[ -]resolved)?|GitHub-Pull-Request|COPYBARA_INTEGRATE_REVIEW|PR Close"
    r"|Close[sd]?|Merge[sd]|Merge pull request)[:= \t]+(.+)",
    re.IGNORECASE | re.MULTILINE,
)
_NAME = r"\w[\w.-]{0,99}/[\w.-]{1,100}"
# Matched from where the last one ended, so that it reads a list and stops at prose.
_REFERENCE = re.compile(
    rf"(?:,? and |[, ]*)(?:https?://[^/\s]+/({_NAME})/pull/|({_NAME})?#|gh-)(\d{{1,9}})\b",
    re.IGNORECASE | re.ASCII,
)
# A squashed commit keeps this subject through a rebase or a cherry-pick.
_SQUASHED = re.compile(r"\(#(\d{1,9})\)\s*$", re.ASCII)


def note_landed(db: Db, repo: Repo, commits: Iterable[Commit], live: bool) -> None:
    """They are kept, since a pull request's own news may come later."""
    rows = [
        {"repo_id": repo.id, "sha": clean_code(commit.id[:64]), "pr": number, "at": _time(db, commit)}
        for commit in commits
        for number in _named_pulls(db, repo, commit.message) or [0]
    ]
    db.insert_missing(LandedCommit, rows)
    for some in chunks(rows):
        is_named = Pull.number.in_([row["pr"] for row in some])
        is_held = (Pull.state == "open") & Pull.merge_sha.in_([row["sha"] for row in some])
        for pull in db.scalars(select(Pull).where(Pull.repo_id == repo.id, is_named | is_held)).all():
            land_if_arrived(db, repo, pull, live)


def pulls_named_in(message: str) -> set[tuple[str, int]]:
    """Each as its repository's name, or "" for the commit's own, and its number."""
    named = {("", int(number)) for number in _SQUASHED.findall(message.partition("\n")[0])}
    for references in _TRAILER.findall(message):
        position = 0
        while found := _REFERENCE.match(references, position):
            named.add((found[1] or found[2] or "", int(found[3])))
            position = found.end()
    return named


def _time(db: Db, commit: Commit) -> float:
    return seconds(commit.timestamp) or db.now


def _named_pulls(db: Db, repo: Repo, message: str) -> set[int]:
    return {number for name, number in pulls_named_in(message) if not name or repo_named(db, name) is repo}
