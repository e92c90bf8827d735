"""When threads are learned again, and what follows a lesson's change."""

from itertools import groupby

from sqlalchemy import select

from okl.engine.lessons.values import LIVE
from okl.engine.threads.matching import point_of
from okl.learn.threads.neighbours import index_point, neighbours_of, packed, stored_point
from okl.learn.threads.pipeline import LEARN_THREAD, learn_threads, relearn
from okl.learn.threads.placement import learn_from, meet_neighbours
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.registry import batch_job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.lessons.links import suspect
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.sources import find_sources, new_source, weigh_source
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.repos.trust import TrustChanged
from okl.records.reviews.comments import CommentChanged
from okl.records.reviews.conversation import ThreadKey
from okl.records.reviews.tables import Comment

_RECENT_THREADS = 20


def learn_changed_thread(db: Db, event: CommentChanged) -> None:
    if not event.comment.ours:
        relearn(db, ThreadKey(event.repo.id, event.comment.kind, event.comment.thread_id))


def learn_their_threads(db: Db, event: TrustChanged) -> None:
    theirs = select(Comment.kind, Comment.thread_id).where(
        Comment.repo_id == event.repo.id, Comment.author == event.login
    )
    for position, (kind, thread_id) in enumerate(db.execute(theirs.order_by(Comment.id.desc())).all()):
        relearn(db, ThreadKey(event.repo.id, kind, thread_id), None if position < _RECENT_THREADS else BULK)


@batch_job(LEARN_THREAD, size=100)
def learn(service: Service, keys: list[str]) -> None:
    learn_threads(service, [ThreadKey.parse(key) for key in keys])


def follow_lesson(db: Db, event: LessonChanged) -> None:
    lesson = event.lesson
    if lesson.recorded_by is not None:
        if event.reworded:
            enqueue(db, "learning.recorded", lesson.id)
    elif (
        lesson.state in LIVE and lesson.lead_source_id and (event.state_before not in LIVE or event.reworded)
    ):
        _look_elsewhere(db, lock_repo(db, lesson.repo_id), db.get_one(Source, lesson.lead_source_id))


@batch_job("learning.recorded", size=100)
def index_recorded(service: Service, keys: list[str]) -> None:
    """Give recorded lessons a point, so that a reviewer who repeats one adds a source to it."""
    with service.read() as db:
        wanted = select(Lesson).where(Lesson.id.in_([int(key) for key in keys]))
        lessons = db.scalars(wanted.order_by(Lesson.repo_id, Lesson.id)).all()
    drafts = {lesson.id: lesson.draft for lesson in lessons}
    points = {number: point_of(draft) for number, draft in drafts.items()}
    for repo_id, group in groupby(lessons, lambda lesson: lesson.repo_id):
        with service.write() as db:
            repo = lock_repo(db, repo_id)
            held = db.scalars(
                select(Lesson).where(Lesson.id.in_([each.id for each in group])).order_by(Lesson.id)
            ).all()
            known = find_sources(db, repo, "record", [lesson.id for lesson in held])
            sources = [known.get(str(each.id)) or new_source(db, repo, "record", each.id) for each in held]
            for lesson, source in zip(held, sources, strict=True):
                source.lesson_id, source.pinned = source.lesson_id or lesson.id, True
                source.draft, source.chosen, source.vouched = drafts[lesson.id], "keep", True
                if source.key not in known:
                    source.point = packed(points[lesson.id])
                    weigh_source(db, source)
            for lesson, source in zip(held, sources, strict=True):
                point = points[lesson.id]
                if source.key in known:
                    learn_from(db, source, point)
                else:  # it is no evidence, so its lesson needs no refresh
                    index_point(db, source, point, repo.id)
                    meet_neighbours(db, source, lesson, neighbours_of(db, source, point, repo.id))
                _look_elsewhere(db, repo, source)


def _look_elsewhere(db: Db, repo: Repo, source: Source) -> None:
    """A lesson found in two repositories of one organisation is proposed for all of them."""
    if (point := stored_point(source)) and source.lesson_id:
        index_point(db, source, point, repo.owner)
        for twin in neighbours_of(db, source, point, repo.owner) if _has_siblings(db, repo) else ():
            if twin.relation == "same" and twin.repo_id != repo.id and twin.lesson_id:
                suspect(db, source.lesson_id, twin.lesson_id, "elsewhere")
                return


def _has_siblings(db: Db, repo: Repo) -> bool:
    if (key := (_has_siblings, repo.id)) not in db.memo:
        db.memo[key] = db.scalar(select(Repo.id).where(Repo.owner == repo.owner, Repo.id != repo.id).limit(1))
    return db.memo[key] is not None
