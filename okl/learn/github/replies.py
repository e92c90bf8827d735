"""When okl speaks on a pull request: one note for each lesson's thread, and answers to commands."""

from sqlalchemy import select

from okl.base.times import DAY
from okl.engine.lessons.values import LIVE
from okl.learn.commands.dispatch import CommandAnswered
from okl.learn.github.thumbs import note_key
from okl.learn.threads.pipeline import ThreadLearned
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.reviews.conversation import ThreadKey, read_conversation
from okl.records.reviews.tables import Comment, Pull
from okl.remote.github.notes import NO_LESSON, note_for
from okl.remote.github.outbox import find_post, post
from okl.remote.github.tables import Post

NOTE = "github.note"
# A comment is dated from its draft, and a review can stay a draft for days.
NOTED_WITHIN = 7 * DAY


def answer_command(db: Db, event: CommandAnswered) -> None:
    comment, source, repo = event.comment, event.source, event.repo
    key, text = f"answer:{comment.kind}:{comment.github_id}", event.text
    is_noted = find_post(db, repo.id, comment.pr, note_key(source))
    if [command.name for command in event.commands] == ["remember"] and source.lesson_id and not is_noted:
        key, text = note_key(source), _note(db, source)
    post(db, repo, comment.pr, key, text, _thread_of(source), edit_only=not comment.live, prompted=True)


def note_thread(db: Db, event: ThreadLearned) -> None:
    source = event.source
    if event.repo.connected and (source.live or _has_note(db, source)):
        enqueue(db, NOTE, source.id)


def update_notes(db: Db, event: LessonChanged) -> None:
    if lock_repo(db, event.lesson.repo_id).connected:
        noted = select(Post.id).where(Post.repo_id == Source.repo_id, Post.pr == Source.pr).exists()
        for source_id in db.scalars(
            select(Source.id).where(Source.lesson_id == event.lesson.id, noted)
        ).all():
            enqueue(db, NOTE, source_id)


@job(NOTE)
def write_note(service: Service, source_id: str) -> None:
    """A job of its own, so that it sees the lesson once it has settled."""
    with service.write() as db:
        if (source := db.get(Source, int(source_id))) is None or source.pr is None:
            return
        repo = lock_repo(db, source.repo_id)
        db.refresh(source)
        if _has_note(db, source) or _deserves_note(db, repo, source):
            post(db, repo, source.pr, note_key(source), _note(db, source), _thread_of(source))


def _has_note(db: Db, source: Source) -> bool:
    return find_post(db, source.repo_id, source.pr or 0, note_key(source)) is not None


def _deserves_note(db: Db, repo: Repo, source: Source) -> bool:
    lesson = _lesson_of(db, source)
    if lesson is None or lesson.state not in ("quarantined", *LIVE) or source.comment_id is None:
        return False
    is_news = source.live and not source.withdrawn and source.created_at > db.now - NOTED_WITHIN
    is_sure = source.verdict == "keep" or (lesson.released and source.trusted)
    return is_news and is_sure and _is_welcome(db, source, ThreadKey(repo.id, source.kind, source.comment_id))


def _is_welcome(db: Db, source: Source, key: ThreadKey) -> bool:
    talk = read_conversation(db, key)
    if talk is None or talk.root is None or talk.pull.state == "closed":
        return False
    if talk.root.author_is_bot or talk.standings[talk.root.id] == "unknown":
        return False
    if source.author == talk.pull.author and not source.trusted:
        return False
    # After a restore from a backup, the outbox does not know all that we have said.
    ours = select(Comment.id).filter_by(
        repo_id=key.repo_id, kind=key.kind, thread_id=key.thread_id, ours=True
    )
    is_answered = any(comment.commands and talk.trusts(comment) for comment in talk.comments)
    return not is_answered and db.scalar(ours.limit(1)) is None


def _lesson_of(db: Db, source: Source) -> Lesson | None:
    """Only this repository's lessons are read, so that no other's can show."""
    lesson = db.get(Lesson, source.lesson_id) if source.lesson_id else None
    return lesson if lesson and lesson.repo_id == source.repo_id and not lesson.void else None


def _note(db: Db, source: Source) -> str:
    alike = select(Source).filter_by(
        repo_id=source.repo_id, lesson_id=source.lesson_id, trusted=True, withdrawn=False
    )
    earlier = alike.where(Source.created_at < source.created_at, Source.pr != source.pr)
    merged = earlier.join(Pull, ON_ITS_PULL).where(Pull.state == "merged").order_by(Source.created_at)
    lesson = _lesson_of(db, source)
    is_merged = db.get_one(Pull, (source.repo_id, source.pr)).state == "merged"
    note = note_for(source, lesson, list(db.scalars(merged)), is_merged) if lesson else NO_LESSON
    # A general comment has no thread to show what it is about.
    return note if _thread_of(source) or not source.url else f"On [this comment]({source.url}):\n\n{note}"


def _thread_of(source: Source) -> int | None:
    return source.comment_id if source.kind == "review_comment" else None
