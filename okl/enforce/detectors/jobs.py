"""When detectors are drafted, backtested and regraded."""

from msgspec.structs import replace
from sqlalchemy import select, update

from okl.base.times import DAY
from okl.enforce.detectors.objections import objections_to
from okl.enforce.detectors.trials import backtest_repo
from okl.engine.detectors.drafting import draft, drafted_from, objected_pulls, spread
from okl.engine.detectors.values import Drafted, Objection
from okl.engine.lessons.values import LIVE
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import batch_job, job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.detectors import changes
from okl.records.detectors.changes import BACKTEST, BACKTEST_DELAY, DRAFT
from okl.records.detectors.tables import StoredDetector, StoredFinding
from okl.records.erasure import PersonErased
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.tables import Lesson
from okl.records.repos.registry import lock_repo
from okl.records.repos.trust import GHOST
from okl.records.reviews.pulls import PullChanged
from okl.remote.github.repo_jobs import patiently


def follow_lesson(db: Db, event: LessonChanged) -> None:
    lesson = event.lesson
    if lesson.state in LIVE and (lesson.example or lesson.seen):
        enqueue(db, DRAFT, lesson.id)
    if event.state_before and (lesson.state in LIVE or event.state_before in LIVE):
        changes.regrade(db, lesson)
        if (event.reworded or event.state_before not in LIVE) and changes.find_detector(db, lesson):
            enqueue(db, BACKTEST, lesson.repo_id, at=db.now + BACKTEST_DELAY)  # its scope may be new


def follow_merge(db: Db, event: PullChanged) -> None:
    """Each merge adds to the accepted code, so a repository that is worked on is backtested daily."""
    its_detectors = select(StoredDetector.lesson_id).where(StoredDetector.repo_id == event.repo.id)
    if event.state_changed and event.pull.state == "merged" and db.scalar(its_detectors.limit(1)):
        enqueue(db, BACKTEST, event.repo.id, at=db.now + DAY)


def forget_person(db: Db, event: PersonErased) -> None:
    theirs = update(StoredFinding).where(
        StoredFinding.repo_id == event.repo.id, StoredFinding.person == event.login
    )
    db.execute(theirs.values(person=GHOST, note=""))


@batch_job(DRAFT, size=20)
def draft_detectors(service: Service, keys: list[str]) -> None:
    for lesson, objections, stored in _live_lessons(service, keys):
        drafted = draft(objections)
        if drafted is None and stored and stored.origin == "model":
            drafted = drafted_from(stored.detector, "model", spread(objections))
        if drafted or stored:
            with service.write() as db:
                _keep(db, lesson, drafted, objections)


@job("detectors.ask", lane="model")
def drop_old_question(_service: Service, _key: str) -> None:
    """An older store may hold such jobs. The reader's task finds their lessons by itself."""


def _live_lessons(
    service: Service, keys: list[str]
) -> list[tuple[Lesson, list[Objection], StoredDetector | None]]:
    with service.read() as db:
        wanted = select(Lesson).where(Lesson.id.in_([int(key) for key in keys]), Lesson.state.in_(LIVE))
        return [
            (each, objections_to(db, each), db.get(StoredDetector, each.id))
            for each in db.scalars(wanted).all()
        ]


def _keep(db: Db, seen: Lesson, drafted: Drafted | None, objections: list[Objection]) -> None:
    lock_repo(db, seen.repo_id)
    stored = changes.find_detector(db, lesson := db.get_one(Lesson, seen.id))
    if stored and stored.origin == "ci":
        return
    # Counted over all objections, or a backtest would take the code of the others for accepted.
    pulls = objected_pulls(stored.detector, objections) if stored else ()
    # A new pattern starts again in `shadow`, so one that blocks stays while its evidence does.
    earned = stored and stored.level == "block" and len(pulls) >= db.settings.detector_thresholds.block_pulls
    if stored and (earned or changes.is_settled(stored)):
        changes.note_objections(db, lesson, pulls)
    else:
        counted = drafted and replace(drafted, pulls=objected_pulls(drafted.detector, objections))
        changes.store_draft(db, lesson, counted)


# Reading a whole branch is slow, and must not hold up the replies and check runs in the `github` lane.
@job(BACKTEST, lane="model")
def backtest(service: Service, key: str) -> None:
    with patiently(service):
        backtest_repo(service, int(key))
