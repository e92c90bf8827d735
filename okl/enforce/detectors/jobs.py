"""When detectors are drafted, backtested and regraded."""

from msgspec.structs import replace
from sqlalchemy import bindparam, delete, select, update

from okl.base.errors import OklError
from okl.base.times import DAY, MINUTE
from okl.enforce.detectors.objections import objections_to
from okl.enforce.detectors.trials import backtest_repo
from okl.engine.detectors.drafting import draft
from okl.engine.detectors.examples import objected_pulls, separates
from okl.engine.detectors.values import Drafted, Objection
from okl.engine.lessons.values import LIVE
from okl.learn.reader.waiting import history_is_arriving, is_being_read
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import batch_job, job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.detectors import changes
from okl.records.detectors.changes import BACKTEST, BACKTEST_DELAY, DRAFT, TRY_NEW
from okl.records.detectors.tables import Drafting, StoredDetector, StoredFinding
from okl.records.erasure import PersonErased
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.tables import Lesson
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.repos.trust import GHOST
from okl.records.reviews.pulls import PullChanged
from okl.remote.github.connection import client_for
from okl.remote.github.repo_jobs import patiently

_AFTER_READING = 10 * MINUTE
_ANY_DETECTOR = select(StoredDetector.lesson_id).filter_by(repo_id=bindparam("repo")).limit(1)


def follow_lesson(db: Db, event: LessonChanged) -> None:
    lesson = event.lesson
    if lesson.state in LIVE and (lesson.example or lesson.seen):
        enqueue(db, DRAFT, lesson.id)
    if event.reworded and lesson.edited:  # a person changed what it asks for
        db.execute(delete(Drafting).where(Drafting.lesson_id == lesson.id))
    if event.state_before and (lesson.state in LIVE or event.state_before in LIVE):
        changes.regrade(db, lesson)
        if (event.reworded or event.state_before not in LIVE) and changes.find_detector(db, lesson):
            enqueue(db, BACKTEST, lesson.repo_id, at=db.now + BACKTEST_DELAY)  # its scope may be new


def follow_merge(db: Db, event: PullChanged) -> None:
    """Each merge adds to the accepted code, so a repository that is worked on is backtested daily."""
    merged = event.state_changed and event.pull.state == "merged"
    if merged and db.connection().scalar(_ANY_DETECTOR, {"repo": event.repo.id}):
        enqueue(db, BACKTEST, event.repo.id, at=db.now + DAY)


def forget_person(db: Db, event: PersonErased) -> None:
    theirs = update(StoredFinding).where(
        StoredFinding.repo_id == event.repo.id, StoredFinding.person == event.login
    )
    db.execute(theirs.values(person=GHOST, note=""))
    lessons = select(Lesson.id).where(Lesson.repo_id == event.repo.id)
    db.execute(update(Drafting).where(Drafting.lesson_id.in_(lessons)).values(refused=None))


@batch_job(DRAFT, size=50)
def draft_detectors(service: Service, keys: list[str]) -> None:
    with service.read() as db:
        wanted = select(Lesson).where(Lesson.id.in_([int(key) for key in keys]), Lesson.state.in_(LIVE))
        found = {each: db.get(StoredDetector, each.id) for each in db.scalars(wanted).all()}
        # Each batch of threads would have the most repeated lessons drafted again. Reading ends the wait.
        busy = {repo_id for repo_id in {each.repo_id for each in found} if is_being_read(db, repo_id)}
        waiting = [each for each, stored in found.items() if each.repo_id in busy and not stored]
        lessons = [(each, objections_to(db, each), found[each]) for each in found if each not in waiting]
    if waiting:
        with service.write() as db:
            busy = {repo_id for repo_id in busy if is_being_read(db, repo_id)}  # it may just have ended
            for each in waiting:
                enqueue(db, DRAFT, each.id, at=db.now + _AFTER_READING if each.repo_id in busy else None)
    for lesson, objections, stored in lessons:
        if (drafted := draft(objections)) or stored:
            with service.write() as db:
                _keep(db, lesson, drafted, objections)


@job("detectors.ask", lane="model")
def drop_old_question(_service: Service, _key: str) -> None:
    """An older store may hold such jobs. The reader's task finds their lessons by itself."""


def _keep(db: Db, seen: Lesson, drafted: Drafted | None, objections: list[Objection]) -> None:
    """A built-in draft only fills a gap: a pattern stays for as long as its examples support it."""
    lock_repo(db, seen.repo_id)
    stored = changes.find_detector(db, lesson := db.get_one(Lesson, seen.id))
    if stored and stored.origin == "ci":
        return
    if stored and (changes.is_settled(stored) or separates(stored.detector, objections)):
        changes.note_objections(db, lesson, objected_pulls(stored.detector, objections))
    elif drafted and not ((drafting := db.get(Drafting, lesson.id)) and drafting.refused == {}):
        changes.store_draft(db, lesson, replace(drafted, pulls=objected_pulls(drafted.detector, objections)))
    else:
        changes.store_draft(db, lesson, None)


# Reading from GitHub is slow, and must not hold up the replies and check runs in the `github` lane.
@job(BACKTEST, lane="model")
def backtest(service: Service, key: str) -> None:
    with service.read() as db:
        repo, arriving = db.get(Repo, int(key)), history_is_arriving(db, int(key))
    client = client_for(service, repo) if repo else None
    if client and arriving:  # or a backfill would pay for one every minute
        with service.write() as db:
            enqueue(db, BACKTEST, key, at=db.now + BACKTEST_DELAY)
        return
    with patiently(service):
        backtest_repo(service, int(key), client)


@job(TRY_NEW, lane="model")
def try_new_patterns(service: Service, key: str) -> None:
    """The reader's next question waits for this, so it does not wait for GitHub."""
    with service.read() as db:
        repo = db.get(Repo, int(key))
    try:
        backtest_repo(service, int(key), client_for(service, repo) if repo else None, only_new=True)
    except OklError:
        backtest_repo(service, int(key), None, only_new=True)
