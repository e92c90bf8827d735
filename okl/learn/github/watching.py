"""Poll the comments of a pull request that taught something: reactions have no webhook.

The listing also shows what a lost webhook left out, deletions included.
"""

from sqlalchemy import select

from okl.base.errors import NotFound
from okl.base.times import DAY, HOUR, MINUTE
from okl.learn.github.deletions import is_deleted
from okl.learn.github.feed import AREAS, Feed, Listed
from okl.learn.github.tallies import note_tallies
from okl.learn.github.thumbs import read_thumbs
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.store.session import Db
from okl.records.lessons.tables import Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment
from okl.remote.github.connection import link_of
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import Followed, Watch

WATCH = "github.watch"
WATCHED_FOR = 30 * DAY
# GitHub does not promise that a reaction changes a listing's ETag.
ETAGS_LAST = 6 * HOUR


def pause_at_age(age: float) -> float | None:
    """About a hundred looks in all, most of them in the first day. None when it is time to stop."""
    return min(max(age / 10, MINUTE), DAY) if age < WATCHED_FOR else None


def watch(db: Db, repo: Repo, number: int, active_at: float, *, at_once: bool = False) -> None:
    """Begin, or look more often again because something happened at `active_at`."""
    if (pause := pause_at_age(db.now - active_at)) is None:
        return
    if (known := db.get(Watch, (repo.id, number))) is None:
        db.add(known := Watch(repo_id=repo.id, pr=number, active_at=active_at))
    known.active_at = max(known.active_at, active_at)
    if at_once:
        known.etags_expire_at = 0
        enqueue(db, WATCH, f"{repo.id}:{number}")
    else:
        enqueue(db, WATCH, f"{repo.id}:{number}", at=db.now + pause, priority=BULK)


@repo_job(WATCH)
def look_again(context: RepoContext, subject: str) -> None:
    number = int(subject)
    with context.service.read() as db:
        if (known := db.get(Watch, (context.repo.id, number))) is None:
            return
        kinds = _kinds_with_lessons(db, context.repo, number)
        given = known.etags if db.now < known.etags_expire_at else {}
    try:
        etags = {kind: _read_comments(context, number, kind, given.get(kind)) for kind in kinds}
    except NotFound:
        etags = {}
    else:
        read_thumbs(context, subject)
    with context.write() as (db, repo):
        known = db.get_one(Watch, (repo.id, number))
        if etags and (pause := pause_at_age(db.now - known.active_at)):
            known.etags = etags
            known.etags_expire_at = known.etags_expire_at if given else db.now + ETAGS_LAST
            enqueue(db, WATCH, f"{repo.id}:{number}", at=db.now + pause, priority=BULK)
        else:
            db.delete(known)


def _kinds_with_lessons(db: Db, repo: Repo, number: int) -> set[str]:
    """A review's summary shows no reactions here, but our general comment about it does."""
    kinds = select(Source.kind).join(Followed).where(Source.repo_id == repo.id, Source.pr == number)
    return {kind if kind in AREAS else "issue_comment" for kind in db.scalars(kinds)}


def _read_comments(context: RepoContext, number: int, kind: str, etag: str | None) -> str | None:
    """Returns the ETag to ask with next time. Only a listing that fits one page has one for the whole."""
    path = f"/{AREAS[kind]}/{number}/comments"
    stored = select(Comment).where(
        Comment.repo_id == context.repo.id, Comment.pr == number, Comment.kind == kind
    )
    with context.service.read() as db:
        before = db.scalars(stored.where(~Comment.deleted)).all()
    reply = context.client.page(path, {}, etag)
    if reply.unchanged:
        return etag
    listed: list[Listed] = list(context.client.items_from(reply))
    present = {comment["id"] for comment in listed}
    gone = [
        comment
        for comment in before
        if comment.github_id not in present and is_deleted(context, kind, comment.github_id)
    ]
    with context.write() as (db, repo):
        note_tallies(db, repo, kind, listed)
        if link := link_of(db, repo.id):
            feed = Feed(db, repo, link)
            feed.comments(kind, listed)
            for comment in gone:
                feed.deletion(comment)
    return reply.etag if len(listed) < context.client.page_size(path) and not reply.link("next") else None
