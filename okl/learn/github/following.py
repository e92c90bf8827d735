"""Once a thread is a source of a lesson, gather what else GitHub knows of it: thumbs, and the merged code."""

import functools

from sqlalchemy import and_, select

from okl.engine.github.fixes import find_fix
from okl.learn.github.thumbs import READ_THUMBS
from okl.learn.github.watching import watch
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.sources import source_changed
from okl.records.lessons.tables import Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.trust import TRUSTED, WRITERS, standing_of
from okl.records.reviews.comments import CommentChanged
from okl.records.reviews.pulls import PullChanged
from okl.records.reviews.tables import Comment, Pull
from okl.remote.github.connection import link_of
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import Followed, Watch

CHECK_FIXES = "github.fixes"
_IS_THREAD = Source.kind.in_(("review_comment", "issue_comment", "review"))
_ITS_FIRST_COMMENT = and_(
    Comment.repo_id == Source.repo_id, Comment.kind == Source.kind, Comment.github_id == Source.comment_id
)


def follow_sources(db: Db, event: LessonChanged) -> None:
    lesson = event.lesson
    if lesson.void or link_of(db, lesson.repo_id) is None:
        return
    repo = lock_repo(db, lesson.repo_id)
    threads = select(Source, Pull, Followed).select_from(Source).join(Pull, ON_ITS_PULL).outerjoin(Followed)
    for source, pull, followed in db.execute(threads.where(Source.lesson_id == lesson.id, _IS_THREAD)).all():
        if followed is None:
            if pull.state == "closed":
                continue
            db.add(followed := Followed(source_id=source.id, fix_checked=source.kind != "review_comment"))
            enqueue(db, READ_THUMBS, f"{repo.id}:{pull.number}")
            watch(db, repo, pull.number, source.created_at)
        if pull.state == "merged" and source.trusted and not followed.fix_checked:
            enqueue(db, CHECK_FIXES, f"{repo.id}:{pull.number}")


def look_at_the_merge(db: Db, event: PullChanged) -> None:
    if event.live and event.state_changed and event.pull.state == "merged" and link_of(db, event.repo.id):
        taught = (
            select(Source.id)
            .join(Followed)
            .where(Source.repo_id == event.repo.id, Source.pr == event.pull.number)
        )
        if db.scalar(taught.limit(1)):
            watch(db, event.repo, event.pull.number, db.now, at_once=True)


def look_more_often(db: Db, event: CommentChanged) -> None:
    if (
        event.comment.live
        and link_of(db, event.repo.id)
        and db.get(Watch, (event.repo.id, event.pull.number))
    ):
        watch(db, event.repo, event.pull.number, db.now)


@repo_job(CHECK_FIXES)
def check_fixes(context: RepoContext, number: str) -> None:
    with context.service.read() as db:
        pull = db.get_one(Pull, (context.repo.id, int(number)))
        threads = (
            select(Source.id, Comment).select_from(Source).join(Followed).join(Comment, _ITS_FIRST_COMMENT)
        )
        unchecked = (
            Source.repo_id == pull.repo_id,
            Source.pr == pull.number,
            Source.trusted,
            ~Followed.fix_checked,
        )
        due = db.execute(threads.where(*unchecked)).all()
        standing = standing_of(db, context.repo, pull.person)
    by_stranger = pull.association not in WRITERS if standing == "unknown" else standing not in TRUSTED
    merged_file = functools.cache(lambda path: context.client.file(path, pull.merge_sha or pull.head_sha))
    for source_id, comment in due:
        merged = (
            merged_file(comment.path) if comment.diff_hunk and (pull.merge_sha or pull.head_sha) else None
        )
        request = (comment.body, comment.diff_hunk, comment.anchored_lines, comment.line)
        fix = None if merged is None else find_fix(*request, merged, by_stranger=by_stranger)
        with context.write() as (db, _):
            db.get_one(Followed, source_id).fix_checked = True
            if fix:
                source = db.get_one(Source, source_id)
                source.applied, source.fixed_code = True, fix.after
                source_changed(db, source)
