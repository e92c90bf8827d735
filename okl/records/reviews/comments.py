"""Keep each comment in its newest known revision, sanitised."""

import re
from dataclasses import dataclass

import msgspec
from sqlalchemy import bindparam, func, select, update

from okl.base.fields import web_address
from okl.base.text.sanitise import clean_code, clean_prose
from okl.base.text.secrets import secrets_in, without
from okl.base.times import seconds
from okl.engine.commands.parser import split_commands
from okl.engine.threads.thread import ThreadKind
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.platform.store.tables import SiteValue
from okl.records.own_marker import OWN_MARKER
from okl.records.repos.tables import Repo
from okl.records.repos.trust import GHOST
from okl.records.reviews.payloads import Posted, clean_field
from okl.records.reviews.tables import Comment, Pull

# The SiteValue that holds the name under which people mention the App.
APP_SLUG = "github.app_slug"

_OWN = re.compile("^" + re.escape(OWN_MARKER), re.MULTILINE)
_LONGEST_BODY = 262_144  # GitHub's 65,536 characters, with room to spare
_LONGEST_HUNK = 20_000
_STORED = select(Comment).where(
    Comment.repo_id == bindparam("repo"),
    Comment.kind == bindparam("kind"),
    Comment.github_id == bindparam("id"),
)

_HIGHEST = select(
    *(
        select(func.max(column))
        .filter_by(repo_id=bindparam("repo"), kind=bindparam("kind"))
        .scalar_subquery()
        for column in (Comment.github_id, Comment.thread_id)
    )
)
# Commands in replies that overtook their thread's first comment had nothing to work on.
_REOPEN_COMMANDS = (
    update(Comment)
    .where(Comment.repo_id == bindparam("repo"), Comment.kind == "review_comment")
    .where(Comment.thread_id == bindparam("thread"), Comment.commands.is_not(None))
    .values(commands_done=False)
)


@dataclass(frozen=True)
class CommentChanged:
    """A comment is new, edited or deleted."""

    repo: Repo
    pull: Pull
    comment: Comment


def note_comment(
    db: Db,
    repo: Repo,
    pull: Pull,
    kind: ThreadKind,
    seen: Posted,
    *,
    revision: float,
    deleted: bool,
    live: bool,
) -> None:
    """A deletion is final, and the higher revision wins, so the order of deliveries does not matter."""
    key = (Comment, repo.id, kind, seen.id)
    may_be_known = seen.id <= _highest_id(db, repo, kind)
    if key not in db.memo and may_be_known:
        with db.no_autoflush:  # so that a batch's new comments are inserted together
            db.memo[key] = db.scalar(_STORED, {"repo": repo.id, "kind": kind, "id": seen.id})
    if (comment := db.memo.get(key)) is None:
        db.add(comment := _new(repo, pull, kind, seen, live))
        db.memo[key] = comment
        repo.review_comments += kind == "review_comment"
        if kind == "review_comment" and not seen.in_reply_to_id and may_be_known:
            db.connection().execute(_REOPEN_COMMANDS, {"repo": repo.id, "thread": seen.id})
    changed = comment.revision < 0 or (deleted and not comment.deleted)
    if comment.author == GHOST and seen.person.login != GHOST:  # written before the account was deleted
        comment.author, comment.author_id, comment.author_is_bot, comment.association = seen.person
        changed, comment.commands_done = True, not comment.commands
    if live and not comment.live and comment.commands:  # history was read first, and obeys no ids
        changed, comment.commands_done = True, False
    comment.deleted = comment.deleted or deleted
    if revision > comment.revision:
        comment.revision = revision
        changed |= _revise(db, comment, seen, revision)
    if changed:
        comment.live = live
        if comment.deleted and comment.commands:
            comment.commands_done = False
        emit(db, CommentChanged(repo, pull, comment))


def recount_review_comments(db: Db, repo: Repo) -> None:
    counted = select(func.count()).where(Comment.repo_id == repo.id, Comment.kind == "review_comment")
    repo.review_comments = db.scalar(counted) or 0


def _highest_id(db: Db, repo: Repo, kind: ThreadKind) -> int:
    """Of any comment or thread stored before this transaction. Ids rise, so most new comments need no look-up."""
    if (key := (Comment, repo.id, kind)) not in db.memo:
        highest = db.connection().execute(_HIGHEST, {"repo": repo.id, "kind": kind}).one()
        db.memo[key] = max(each or 0 for each in highest)
    return int(db.memo[key])


def _new(repo: Repo, pull: Pull, kind: ThreadKind, seen: Posted, live: bool) -> Comment:
    person, created_at = seen.person, seconds(seen.created_at or seen.submitted_at)
    comment = Comment(
        repo_id=repo.id,
        kind=kind,
        github_id=seen.id,
        thread_id=seen.in_reply_to_id or seen.id,
        pr=pull.number,
        url=web_address(seen.html_url),
        author=person.login,
        author_id=person.id,
        author_is_bot=person.is_bot,
        association=person.association,
        body="",
        ours=False,
        live=live,
        created_at=created_at,
        revised_at=created_at,
        revision=-1,
    )
    if not seen.in_reply_to_id:
        # An outdated comment has no `line`, and its hunk always belongs to the original lines.
        original = seen.original_line is not None
        first, last = (
            (seen.original_start_line, seen.original_line) if original else (seen.start_line, seen.line)
        )
        comment.path, comment.diff_hunk = clean_field(seen.path, 1000), _end_of(seen.diff_hunk or "")
        comment.line, comment.commit_sha = last, clean_field(seen.original_commit_id, 64)
        comment.anchored_lines = max(last - first + 1, 1) if first and last else 1
    return comment


def _end_of(hunk: str) -> str:
    """A hunk ends at the line commented on, so its end is the part to keep."""
    if len(hunk) > _LONGEST_HUNK:
        end = hunk[-_LONGEST_HUNK:]
        hunk = hunk.partition("\n")[0][:200] + "\n" + (end.partition("\n")[2] or end)
    return clean_code(hunk)


def _revise(db: Db, comment: Comment, seen: Posted, at: float) -> bool:
    raw = without(secrets_in((seen.diff_hunk or "")[-_LONGEST_HUNK:]), (seen.body or "")[:_LONGEST_BODY])
    comment.ours = comment.ours or bool(_OWN.search(raw))
    prose, found = split_commands(raw, _app_slug(db))
    body = clean_prose(prose)
    commands = None if comment.ours else msgspec.to_builtins(found) or None
    if (body, commands) == (comment.body, comment.commands):
        return False
    if commands != comment.commands:
        comment.commands_done = False
    comment.body, comment.commands, comment.revised_at = body, commands, at
    return True


def _app_slug(db: Db) -> str | None:
    if APP_SLUG not in db.memo:
        db.memo[APP_SLUG] = db.scalar(select(SiteValue.value).where(SiteValue.name == APP_SLUG))
    slug: str | None = db.memo[APP_SLUG]
    return slug
