"""When detectors are drafted, backtested and regraded, and the commands about them."""

from sqlalchemy import select

from okl.commands.call import Call, command
from okl.detectors import changes
from okl.detectors.changes import BACKTEST, BACKTEST_DELAY, DRAFT
from okl.detectors.drafting import draft, objected_pulls
from okl.detectors.findings import VerdictChanged, dismiss
from okl.detectors.levels import LEVELS
from okl.detectors.objections import objections_to
from okl.detectors.tables import StoredDetector, StoredFinding
from okl.detectors.trials import backtest_repo
from okl.detectors.values import Drafted, Objection
from okl.errors import Invalid
from okl.learning.wording.prose import code_span
from okl.lessons.refresh import LessonChanged
from okl.lessons.tables import Lesson
from okl.lessons.values import LIVE
from okl.repos.registry import lock_repo
from okl.reviews.pulls import PullChanged
from okl.service import Service
from okl.store.session import Db
from okl.times import DAY
from okl.work.events import emit, on
from okl.work.queue import enqueue
from okl.work.registry import batch_job, job


@on(LessonChanged)
def follow_lesson(db: Db, event: LessonChanged) -> None:
    lesson = event.lesson
    if lesson.state in LIVE and (lesson.example or lesson.seen):
        enqueue(db, DRAFT, lesson.id)
    if event.state_before and (lesson.state in LIVE or event.state_before in LIVE):
        changes.regrade(db, lesson)
        if (event.reworded or event.state_before not in LIVE) and changes.find_detector(db, lesson):
            enqueue(db, BACKTEST, lesson.repo_id, at=db.now + BACKTEST_DELAY)  # its scope may be new


@on(PullChanged)
def follow_merge(db: Db, event: PullChanged) -> None:
    """Each merge adds to the accepted code, so a repository that is worked on is backtested daily."""
    its_detectors = select(StoredDetector.lesson_id).where(StoredDetector.repo_id == event.repo.id)
    if event.state_changed and event.pull.state == "merged" and db.scalar(its_detectors.limit(1)):
        enqueue(db, BACKTEST, event.repo.id, at=db.now + DAY)


@batch_job(DRAFT, size=20)
def draft_detectors(service: Service, keys: list[str]) -> None:
    with service.read() as db:
        wanted = select(Lesson).where(Lesson.id.in_([int(key) for key in keys]), Lesson.state.in_(LIVE))
        found = [
            (each, objections_to(db, each), db.get(StoredDetector, each.id))
            for each in db.scalars(wanted).all()
        ]
    for lesson, objections, stored in found:
        drafted = draft(objections)
        if drafted or stored:
            with service.write() as db:
                lock_repo(db, lesson.repo_id)
                _keep(db, db.get_one(Lesson, lesson.id), drafted, objections)


def _keep(db: Db, lesson: Lesson, drafted: Drafted | None, objections: list[Objection]) -> None:
    stored = changes.find_detector(db, lesson)
    if stored and stored.origin == "ci":
        return
    if stored and changes.is_settled(stored):
        changes.note_objections(db, lesson, objected_pulls(stored.detector, objections))
    else:
        changes.store_draft(db, lesson, drafted)


# Reading a whole branch is slow, and must not hold up the replies and check runs in the `github` lane.
@job(BACKTEST, lane="model")
def backtest(service: Service, key: str) -> None:
    backtest_repo(service, int(key))


@command("enforce [id] [level]", "Make a lesson's detector block, or set it to warn, shadow or auto")
def enforce_command(call: Call) -> str:
    call.require_maintainer()
    word = call.command.text.lower().strip("`. ") or "block"
    if word != "auto" and word not in LEVELS:
        raise Invalid("The level is one of `block`, `warn`, `shadow` and `auto`, so nothing changed.")
    lesson = _lesson_meant(call)
    changes.enforce(call.db, lesson, next((level for level in LEVELS if level == word), None), call.actor)
    emit(call.db, VerdictChanged(call.repo.id, call.pull.number))
    stored = changes.require_detector(call.db, lesson)
    pattern = code_span(stored.detector.pattern)
    answer = f"{lesson.label}'s detector {pattern} is at `{stored.level}`: {stored.reason}."
    if stored.ordered and stored.backtest and stored.outcome == "failed":
        answer += f" Note that it failed its backtest: {stored.backtest['reason']}."
    return answer


@command("dismiss [id] reason", "Say that a lesson's findings on this pull request are wrong")
def dismiss_command(call: Call) -> str:
    call.require_maintainer()
    lesson = _lesson_meant(call)
    count = dismiss(call.db, lesson, call.pull.number, call.actor, call.command.text, call.comment.path)
    done = (
        f"Dismissed {count} of {lesson.label}'s findings" if count else f"No finding of {lesson.label} stands"
    )
    return f"{done} here. Its detector is at `{changes.require_detector(call.db, lesson).level}`."


def _lesson_meant(call: Call) -> Lesson:
    """Without an id, a lesson with findings here comes before one that this pull request taught."""
    flagged = select(StoredFinding.lesson_id).where(
        StoredFinding.repo_id == call.repo.id, StoredFinding.pr == call.pull.number, StoredFinding.shown
    )
    ids = set(call.db.scalars(flagged))
    named = call.command.lesson or (call.in_thread and call.source.lesson_id)
    return call.lesson() if named or len(ids) != 1 else call.db.get_one(Lesson, ids.pop())
