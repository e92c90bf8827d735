"""Every comment that okl writes goes through here, and is posted once.

GitHub has no idempotency key, a failed request may have succeeded, and a restored store has forgotten what
it posted. So a comment has a hidden marker that follows from its key, and is looked for before it is made.
"""

import hashlib
import logging

from sqlalchemy import func, select, update

from okl.base.errors import Forbidden, NotFound
from okl.base.times import DAY
from okl.platform.jobs.queue import LIVE, enqueue
from okl.platform.jobs.registry import Later
from okl.platform.store.session import Db
from okl.records.own_marker import OWN_MARKER
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo
from okl.remote.github.connection import link_of, stored_connection
from okl.remote.github.errors import Rejected
from okl.remote.github.escaping import escape_for_github
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import Connection, Installation, Post

log = logging.getLogger(__name__)
SEND = "github.send"
MOST_UNPROMPTED, MOST_ANSWERS = 3, 100  # on one pull request
SECONDS_BETWEEN_WRITES = 1
# A request that we gave up on may still be under way at GitHub.
SETTLING_SECONDS = 30
STALE_AFTER = DAY


def post(
    db: Db,
    repo: Repo,
    pull_number: int,
    key: str,
    body: str,
    thread_id: int | None = None,
    *,
    edit_only: bool = False,
    prompted: bool = False,
) -> None:
    """The first call with a key makes a comment, and later ones edit it. The caller has locked `repo`.

    Only what is live may make one; pass `edit_only` for history. `prompted` marks an answer to a command.
    """
    if not repo.connected or settings_of(repo).replies == "silent":
        return
    entry = find_post(db, repo.id, pull_number, key)
    if entry is None:
        if edit_only or not _has_room(db, repo, pull_number, prompted):
            return
        digest = hashlib.sha256(f"{pull_number} {key}".encode()).hexdigest()[:16]
        entry = Post(repo_id=repo.id, pr=pull_number, key=key, thread_id=thread_id, prompted=prompted)
        entry.marker, entry.created_at = f"{OWN_MARKER}{digest} -->", db.now
        db.add(entry)
    # The marker comes first, where no unclosed code block can bring it to light.
    entry.body = f"{entry.marker}\n{escape_for_github(body)}"
    db.flush()
    if entry.body != entry.posted_body and not entry.dropped:
        enqueue(db, SEND, f"{repo.id}:{entry.id}", priority=LIVE)


def find_post(db: Db, repo_id: int, pull_number: int, key: str) -> Post | None:
    return db.scalar(select(Post).where(Post.repo_id == repo_id, Post.pr == pull_number, Post.key == key))


def _has_room(db: Db, repo: Repo, pull_number: int, prompted: bool) -> bool:
    if not prompted and settings_of(repo).replies != "all":
        return False
    alike = (Post.repo_id == repo.id, Post.pr == pull_number, Post.prompted == prompted)
    count = db.execute(select(func.count()).where(*alike)).scalar_one()
    return count < (MOST_ANSWERS if prompted else MOST_UNPROMPTED)


@repo_job(SEND, posts=True)
def send(context: RepoContext, post_id: str) -> None:
    with context.service.read() as db:
        entry = db.get(Post, int(post_id))
    if entry is None or entry.dropped or entry.body == entry.posted_body:
        return
    try:
        if entry.comment_id is None:
            _recover(context, entry)
        if claimed := _claim(context, entry):
            comment_id = _write(context, claimed)
            _update(context, entry, comment_id=comment_id, posted_body=claimed.body)
    except (NotFound, Forbidden, Rejected) as refusal:  # deleted, locked or archived
        _update(context, entry, dropped=str(refusal))
        log.warning("A comment on %s#%d was dropped. %s", context.repo.name, entry.pr, refusal)


def _recover(context: RepoContext, entry: Post) -> None:
    with context.service.read() as db:
        connection, link = stored_connection(db), link_of(db, entry.repo_id)
        if connection is None or link is None:
            return
        turn = db.get_one(Installation, link.installation_id).next_write_at
    # A comment that waits for its turn would otherwise be looked for every second.
    if db.now < (due := max(turn, (entry.attempted_at or 0) + SETTLING_SECONDS)):
        raise Later(due)
    for comment in context.client.each(f"/{_area(entry)}/{entry.pr}/comments"):
        if _could_be_us(connection, entry, comment.get("user") or {}) and (
            comment.get("body") or ""
        ).startswith(entry.marker):
            _update(context, entry, comment_id=comment["id"], posted_body=comment["body"])
            return


def _could_be_us(connection: Connection, entry: Post, user: dict[str, str]) -> bool:
    """Anyone can write a marker. After an attempt of ours, a bot that has it is our App under a new name."""
    login = f"{connection.name}[bot]" if connection.app_id else connection.name
    is_renamed = entry.attempted_at is not None and user.get("type") == "Bot"
    return user.get("login", "").lower() == login.lower() or is_renamed


def _claim(context: RepoContext, seen: Post) -> Post | None:
    """Record the attempt, unless there is nothing to write or another worker got here first."""
    with context.write() as (db, repo):
        entry, link = db.get_one(Post, seen.id), link_of(db, repo.id)
        if link is None or entry.body == entry.posted_body or settings_of(repo).replies == "silent":
            return None
        if entry.attempted_at != seen.attempted_at:
            raise Later(db.now + SETTLING_SECONDS)
        if entry.comment_id is None and db.now > entry.created_at + STALE_AFTER:
            entry.dropped = "It could not be posted within a day."
            log.warning("A comment on %s#%d was dropped. %s", repo.name, entry.pr, entry.dropped)
            return None
        installation = db.get_one(Installation, link.installation_id, with_for_update=True)
        if db.now < installation.next_write_at:
            raise Later(installation.next_write_at)
        installation.next_write_at = db.now + SECONDS_BETWEEN_WRITES
        # Until GitHub answers, what it has is unknown.
        entry.attempted_at, entry.posted_body = db.now, None
        return entry


def _write(context: RepoContext, entry: Post) -> int:
    body = {"body": entry.body}
    if entry.comment_id:
        written = context.client.patch(f"/{_area(entry)}/comments/{entry.comment_id}", body)
    elif entry.thread_id:
        replies = context.client.by_name(f"/pulls/{entry.pr}/comments/{entry.thread_id}/replies")
        written = context.client.post(replies, body)
    else:
        written = context.client.post(f"/issues/{entry.pr}/comments", body)
    return int(written["id"])


def _update(context: RepoContext, entry: Post, **values: object) -> None:
    with context.write() as (db, _):
        db.execute(update(Post).where(Post.id == entry.id).values(values))


def _area(entry: Post) -> str:
    return "pulls" if entry.thread_id else "issues"
