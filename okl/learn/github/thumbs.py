"""Trusted people's thumbs, on the reviewer's comment and on our reply, as signals."""

from sqlalchemy import select

from okl.base.errors import NotFound
from okl.base.times import HOUR
from okl.learn.github.feed import AREAS, Listed, time_of
from okl.learn.github.people import look_up
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.erasure import was_erased
from okl.records.lessons.signals import remove_signals, set_signal
from okl.records.lessons.tables import Source
from okl.records.repos.tables import Repo
from okl.records.repos.trust import TRUSTED, Person, TrustChanged, standing_of
from okl.records.reviews.tables import Comment
from okl.remote.github.outbox import find_post
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import Followed, Thumb, ThumbCount

READ_THUMBS = "github.thumbs"
# Equal counts can hide that one person's thumb replaced another's.
REREAD_AFTER = 6 * HOUR


def note_key(source: Source) -> str:
    """The outbox key of our reply about a source."""
    return f"note:{source.kind}:{source.key}"


def read_thumbs_on(db: Db, repo: Repo, kind: str, comment_ids: list[int]) -> None:
    """For counts that arrive after their thread became a source."""
    theirs = (Source.repo_id == repo.id, Source.kind == kind, Source.key.in_(map(str, comment_ids)))
    for number in db.scalars(select(Source.pr).join(Followed).where(*theirs)):
        enqueue(db, READ_THUMBS, f"{repo.id}:{number}")


@repo_job(READ_THUMBS)
def read_thumbs(context: RepoContext, number: str) -> None:
    with context.service.read() as db:
        here = (
            select(Source).join(Followed).where(Source.repo_id == context.repo.id, Source.pr == int(number))
        )
        due = [(source, tally) for source in db.scalars(here).all() for tally in _tallies_due(db, source)]
    for source, tally in due:
        path = f"/{AREAS[tally.kind]}/comments/{tally.comment_id}/reactions"
        try:
            reactions = list(context.client.each(path)) if tally.up or tally.down else []
        except NotFound:
            reactions = []
        with context.write() as (db, repo):
            _replace_thumbs(db, repo, db.get_one(Source, source.id), tally.comment_id, reactions)
            db.get_one(ThumbCount, (repo.id, tally.kind, tally.comment_id)).read_at = db.now


def _tallies_due(db: Db, source: Source) -> list[ThumbCount]:
    comments = [(source.kind, source.comment_id)]
    if (note := find_post(db, source.repo_id, source.pr or 0, note_key(source))) and note.comment_id:
        comments.append(("review_comment" if note.thread_id else "issue_comment", note.comment_id))
    tallies = [db.get(ThumbCount, (source.repo_id, kind, comment_id)) for kind, comment_id in comments]
    return [tally for tally in tallies if tally and (tally.read_at or 0) < db.now - REREAD_AFTER]


def _replace_thumbs(db: Db, repo: Repo, source: Source, comment_id: int, reactions: list[Listed]) -> None:
    stored = select(Thumb).where(Thumb.source_id == source.id, Thumb.comment_id == comment_id)
    gone = {thumb.reaction_id: thumb for thumb in db.scalars(stored)}
    for reaction in reactions:
        user, at = reaction["user"], time_of(reaction, "created_at")
        if not user or reaction["content"] not in ("+1", "-1") or was_erased(db, user, at):
            continue
        if gone.pop(reaction["id"], None) is not None:
            continue
        login, up = user["login"].lower(), reaction["content"] == "+1"
        if login.endswith("[bot]") or (up and login == source.author and comment_id == source.comment_id):
            continue
        thumb = Thumb(repo_id=repo.id, source_id=source.id, comment_id=comment_id, reaction_id=reaction["id"])
        thumb.login, thumb.user_id, thumb.up, thumb.at = login, user["id"], up, at
        db.add(thumb)
        look_up(db, repo, Person(login, user["id"]))
        _weigh(db, repo, thumb)
    for thumb in gone.values():
        db.delete(thumb)
    remove_signals(db, repo.id, [_signal_key(thumb) for thumb in gone.values()])


def weigh_their_thumbs(db: Db, event: TrustChanged) -> None:
    theirs = select(Thumb).where(Thumb.repo_id == event.repo.id, Thumb.login == event.login)
    for thumb in db.scalars(theirs).all():
        _weigh(db, event.repo, thumb)


def _weigh(db: Db, repo: Repo, thumb: Thumb) -> None:
    # A reaction has no association, which stands in where the token cannot ask for permissions.
    commented = select(Comment.association).where(Comment.repo_id == repo.id, Comment.author == thumb.login)
    association = db.scalar(commented.order_by(Comment.created_at.desc()).limit(1)) or "NONE"
    if standing_of(db, repo, Person(thumb.login, thumb.user_id, association=association)) in TRUSTED:
        source, kind = db.get_one(Source, thumb.source_id), "thumb_up" if thumb.up else "thumb_down"
        set_signal(db, source, _signal_key(thumb), kind, thumb.login, at=thumb.at)
    else:
        remove_signals(db, repo.id, [_signal_key(thumb)])


def _signal_key(thumb: Thumb) -> str:
    return f"thumb:{thumb.comment_id}:{thumb.reaction_id}"
