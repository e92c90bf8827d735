"""Check a connected repository's lessons against its default branch.

A look downloads one archive. Looks are timers that gather all that happens meanwhile, and an idle repository gets none.
"""

from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import select

from okl.base.errors import NotFound, TooLarge
from okl.base.times import DAY, MINUTE
from okl.engine.checkup.gathering import gather
from okl.engine.checkup.values import words_revision
from okl.engine.lessons.values import LIVE
from okl.learn.checkup.claims import claims_of
from okl.learn.checkup.filing import file_dossiers
from okl.learn.checkup.tables import Checkup
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.store.session import Db, chunks
from okl.records.lessons.refresh import LessonChanged
from okl.records.repos.tables import Repo
from okl.records.reviews.new_code import CodeLanded
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_jobs import RepoContext, repo_job

GATHER = "checkup.gather"
_FIRST_LOOK, _AFTER_NEW_WORDS, _AFTER_NEW_CODE = 15 * MINUTE, 6 * 60 * MINUTE, DAY
_MOST_BYTES = 500 * 2**20


def follow_lesson(db: Db, event: LessonChanged) -> None:
    lesson = event.lesson
    is_news = lesson.state in LIVE and (event.reworded or event.state_before not in LIVE)
    if is_news and (repo := db.get_one(Repo, lesson.repo_id)).connected:
        checkup = db.get(Checkup, lesson.id)
        if checkup is None or checkup.revision != words_revision(lesson.title, lesson.body):
            _look(db, repo, _AFTER_NEW_WORDS)


def follow_new_code(db: Db, event: CodeLanded) -> None:
    _look(db, event.repo, _AFTER_NEW_CODE)


def _look(db: Db, repo: Repo, delay: float) -> None:
    if repo.connected:
        ever = db.scalar(select(Checkup.lesson_id).filter_by(repo_id=repo.id).limit(1))
        enqueue(db, GATHER, repo.id, at=db.now + (delay if ever else _FIRST_LOOK), priority=BULK)


@repo_job(GATHER)
def gather_from_github(context: RepoContext, _: str) -> None:
    with context.service.read() as db:
        claims = claims_of(db, context.repo.id)
    # Part of a repository would make its other lines look gone, so it is all or nothing.
    with suppress(NotFound, Rejected, TooLarge):  # `okl learn` can still check from a checkout
        for some in chunks(gather(claims, _files(context)) if claims else []):
            with context.write() as (db, repo):
                file_dossiers(db, repo.id, some, db.now, for_reader=True)


def _files(context: RepoContext) -> Iterator[tuple[str, bytes]]:
    left = _MOST_BYTES
    for path, content in context.client.files(context.repo.default_branch):
        if (left := left - len(content)) < 0:
            raise TooLarge("The repository is too large to check from here.")
        yield path, content
