"""When the server asks its own reader."""

import logging
from functools import partial

from sqlalchemy import delete

from okl.base.times import DAY, MINUTE
from okl.learn.checkup.waiting import unchecked_lessons
from okl.learn.reader.ask import paid_for
from okl.learn.reader.leasing import lease_question, settle_question, state_of
from okl.learn.reader.tables import Answer
from okl.learn.reader.waiting import unread_threads, untidy_lessons
from okl.learn.threads.pipeline import ThreadLearned
from okl.platform.jobs.queue import BULK, enqueue, inherited_priority
from okl.platform.jobs.registry import every, job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.providers.attempts import attempt
from okl.providers.settings import has_model, model_settings
from okl.records.detectors.queries import undrafted_lessons
from okl.records.erasure import PersonErased
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.reviews.pulls import PullChanged

ASK = "reader.ask"
_SERVER = " the server"  # no token's name starts with a space
_LOOK_AGAIN_SECONDS = 1

log = logging.getLogger(__name__)


def read_history(db: Db, event: ThreadLearned | PullChanged) -> None:
    """History is read at once. Live threads wait for the next minute, so that replies can arrive."""
    if inherited_priority.get() == BULK and has_model():
        enqueue(db, ASK, event.repo.id, at=db.now)


@every(MINUTE, "reader.find_work")
def find_work(service: Service) -> None:
    if not has_model():
        return
    with service.read() as db:
        repo_ids = {
            *db.scalars(unread_threads().with_only_columns(Source.repo_id).distinct()),
            *db.scalars(unchecked_lessons().with_only_columns(Lesson.repo_id).distinct()),
            *db.scalars(undrafted_lessons().with_only_columns(Lesson.repo_id).distinct()),
            *db.scalars(untidy_lessons().with_only_columns(Lesson.repo_id).distinct()),
        }
    with service.write() as db:
        for repo_id in repo_ids:
            enqueue(db, ASK, repo_id, at=db.now)


@job(ASK, lane="model")
def ask_next_question(service: Service, key: str) -> None:
    """It is always a timer, since `pending` must not wait for a reader."""
    with service.write() as db:
        if not has_model() or db.get(Repo, int(key)) is None:
            return
        repo = lock_repo(db, int(key))
        paused_until = state_of(db, repo.id).paused_until
        leased = "busy" if paused_until > db.now else lease_question(db, repo, _SERVER)
        if leased == "busy":
            enqueue(db, ASK, key, at=max(paused_until, db.now + _LOOK_AGAIN_SECONDS))
    if isinstance(leased, str):
        return
    outcome = attempt(leased.lease, leased.question, partial(paid_for, service, model_settings()))
    with service.write() as db:
        if db.get(Repo, int(key)) is None:
            return
        if problem := settle_question(db, lock_repo(db, int(key)), outcome):
            log.warning("%s", problem)
        enqueue(db, ASK, key, at=db.now)


def forget_answers(db: Db, event: PersonErased) -> None:
    db.connection().execute(delete(Answer).where(Answer.repo_id == event.repo.id))


@every(DAY, "llm.prune")
def prune_answers(service: Service) -> None:
    with service.write() as db:
        db.connection().execute(delete(Answer).where(Answer.at < db.now - 30 * DAY))
