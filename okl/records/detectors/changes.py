"""Every way in which a stored detector changes. The caller has checked the role and locked the repository."""

from dataclasses import dataclass
from typing import Annotated, Any, cast

from msgspec import Meta, Struct
from sqlalchemy import func, select

from okl.base.errors import Invalid, NotFound
from okl.base.json import as_json
from okl.base.text.sanitise import clean_code
from okl.engine.detectors.levels import Standing, decide
from okl.engine.detectors.values import Backtest, Drafted
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector, DetectorKind, Level, Within
from okl.engine.lessons.values import State
from okl.platform.events import emit
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.detectors.tables import StoredDetector, StoredFinding
from okl.records.lessons.history import EARLIER_DETECTOR, Cause, decision_key, log_change
from okl.records.lessons.refresh import publish
from okl.records.lessons.tables import Lesson
from okl.records.lessons.undo import DetectorUndone

DRAFT, BACKTEST, TRY_NEW = "detectors.draft", "detectors.backtest", "detectors.try_new"
# A backtest reads much from GitHub, so the detectors that change within this time share one.
BACKTEST_DELAY = 60
DISMISSALS = ("dismissed", "waived")
_RESTORED = [each.name for each in StoredDetector.__table__.columns if not each.foreign_keys]


@dataclass(frozen=True)
class VerdictChanged:
    """Something other than a push has changed what a pull request's check should say."""

    repo_id: int
    pr: int


@dataclass(frozen=True)
class LevelChanged:
    """One of a repository's detectors has a new level."""

    repo_id: int


class NewDetector(Struct, kw_only=True, forbid_unknown_fields=True):
    """A person's pattern. `language` and `paths` default to the lesson's."""

    kind: DetectorKind
    pattern: str
    language: str | None = None
    level: Annotated[Level | None, Meta(description="Left out, the detector earns its level.")] = None
    paths: Annotated[list[str], Meta(max_length=100)] | None = None
    within: Within = "anywhere"
    unless: str | None = None


def attach(db: Db, lesson: Lesson, given: NewDetector, actor: str) -> None:
    """Give a lesson this pattern in place of any other. Drafting never overwrites it."""
    is_companion = given.kind == "companion"
    detector = Detector(
        kind=given.kind,
        pattern=given.pattern,
        language=given.language or (None if is_companion else lesson.language),
        paths=tuple(given.paths or (lesson.paths if given.kind in ("companion", "required") else ())),
        within=given.within,
        unless=given.unless,
    )
    for text in (detector.pattern, detector.unless or "", *detector.paths):
        if clean_code(text) != text.replace("\r\n", "\n"):
            raise Invalid(
                "The detector holds a secret or an invisible character. Match it with a regex escape."
            )
    stored = _replace_pattern(
        db, lesson, Drafted(validate(detector), "person"), Cause("Pattern set.", actor, decision_key())
    )
    stored.ordered = given.level
    regrade(db, lesson, actor, afresh=True)
    enqueue(db, DRAFT, lesson.id)  # counts the objections that it matches


def store_draft(
    db: Db,
    lesson: Lesson,
    drafted: Drafted | None,
    why_none: str = "Its sources no longer support the pattern.",
) -> None:
    """Keep a drafted pattern, or withdraw the last one, unless a person has chosen or enforced a pattern."""
    stored = db.get(StoredDetector, lesson.id)
    if stored and is_settled(stored):
        return
    if drafted is None:
        if stored:
            log_detector(db, lesson, Cause(why_none), _pattern(stored), {})
            db.delete(stored)
        return
    if stored is None or stored.detector != drafted.detector:
        stored = _replace_pattern(db, lesson, drafted, Cause("Pattern drafted."))
    stored.origin = drafted.origin
    note_objections(db, lesson, drafted.pulls)


def is_settled(stored: StoredDetector) -> bool:
    return stored.origin == "person" or stored.ordered is not None or stored.level == "block"


def note_objections(db: Db, lesson: Lesson, pulls: tuple[int, ...]) -> None:
    stored = require_detector(db, lesson)
    if stored.pulls != list(pulls):
        stored.pulls = list(pulls)
        enqueue(db, BACKTEST, lesson.repo_id, at=db.now + BACKTEST_DELAY)
    regrade(db, lesson)


def note_backtest(db: Db, lesson: Lesson, backtest: Backtest) -> None:
    stored = require_detector(db, lesson)
    if stored.outcome != backtest.outcome:
        cause = Cause(f"Backtest {backtest.outcome}: {backtest.reason}.")
        log_detector(db, lesson, cause, {"backtest": stored.outcome}, {"backtest": backtest.outcome})
    stored.outcome, stored.backtest, stored.tested_at = backtest.outcome, as_json(backtest), db.now
    regrade(db, lesson)


def enforce(db: Db, lesson: Lesson, level: Level | None, actor: str) -> None:
    """A maintainer sets the level, or with None hands it back to the counts."""
    stored = require_detector(db, lesson)
    stored.ordered = level
    if level:
        stored.counted_from = db.now
    regrade(db, lesson, actor, afresh=True)
    publish(db, lesson)


def remove(db: Db, lesson: Lesson, actor: str) -> None:
    stored = require_detector(db, lesson)
    log_detector(db, lesson, Cause("Detector removed.", actor, decision_key()), _pattern(stored), {})
    stored.spec, stored.origin, stored.ordered, stored.level = None, "person", None, "shadow"


def restore(db: Db, event: DetectorUndone) -> None:
    lesson, earlier = event.lesson, event.earlier
    if stored := db.get(StoredDetector, lesson.id):
        db.delete(stored)
        db.flush()
    if earlier:
        db.add(StoredDetector(lesson_id=lesson.id, repo_id=lesson.repo_id, **earlier))
    log_detector(db, lesson, event.cause, {}, {"level": earlier["level"]} if earlier else {})
    regrade(db, lesson)
    emit(db, LevelChanged(lesson.repo_id))
    enqueue(db, DRAFT, lesson.id)


def find_detector(db: Db, lesson: Lesson) -> StoredDetector | None:
    with db.reading_only(StoredDetector):
        stored = db.get(StoredDetector, lesson.id)
    return stored if stored and stored.spec else None


def require_detector(db: Db, lesson: Lesson) -> StoredDetector:
    if stored := find_detector(db, lesson):
        return stored
    later = "" if lesson.released else " None is drafted before its pull request has merged."
    raise NotFound(f"{lesson.label} has no detector.{later} `okl detector set {lesson.label}` gives it one.")


def regrade(db: Db, lesson: Lesson, actor: str = "okl", afresh: bool = False) -> None:
    """Bring the level of the lesson's detector, if it has one, in line with the facts."""
    if (stored := find_detector(db, lesson)) is None:
        return
    fates = dict(
        db.execute(
            select(StoredFinding.fate, func.count())
            .where(StoredFinding.lesson_id == lesson.id, StoredFinding.shown)
            .where(StoredFinding.at > stored.counted_from)
            .group_by(StoredFinding.fate)
        ).all()
    )
    standing = Standing(
        lesson_state="active" if stored.outlives_merge else cast(State, lesson.state),
        passed_backtest=stored.outcome == "passed",
        objected_pulls=len(stored.pulls),
        let_through_pulls=stored.backtest["merged"]["places_hit"] if stored.backtest else 0,
        failed_backtest=stored.outcome == "failed",
        repeated=lesson.seen > 1,
        blocks_already=stored.level == "block" and not afresh,
        ordered=cast(Level | None, stored.ordered),
        findings=sum(fates.values()),
        dismissed=sum(fates.get(fate, 0) for fate in DISMISSALS),
    )
    level, stored.reason = decide(standing, db.settings.detector_thresholds)
    if level != stored.level:
        cause = Cause(f"Its detector is at {level}: {stored.reason}.", actor)
        log_detector(db, lesson, cause, {"level": stored.level}, {"level": level})
        stored.level = level
        emit(db, LevelChanged(lesson.repo_id))


def _replace_pattern(db: Db, lesson: Lesson, drafted: Drafted, cause: Cause) -> StoredDetector:
    stored = db.get(StoredDetector, lesson.id) or StoredDetector(lesson_id=lesson.id, repo_id=lesson.repo_id)
    log_detector(db, lesson, cause, _pattern(stored), {"pattern": drafted.detector.pattern})
    stored.spec, stored.origin, stored.pulls = as_json(drafted.detector), drafted.origin, []
    stored.outcome = stored.backtest = stored.tested_at = None
    stored.counted_from = db.now
    db.add(stored)
    db.flush()
    enqueue(db, BACKTEST, lesson.repo_id, at=db.now + BACKTEST_DELAY)
    return stored


def _pattern(stored: StoredDetector) -> dict[str, Any]:
    return {"pattern": stored.spec["pattern"]} if stored.spec else {}


def log_detector(db: Db, lesson: Lesson, cause: Cause, before: dict[str, Any], after: dict[str, Any]) -> None:
    if cause.signal_key:  # a person's decision, which they may take back
        stored = db.get(StoredDetector, lesson.id)
        before = before | {EARLIER_DETECTOR: stored and {name: getattr(stored, name) for name in _RESTORED}}
    log_change(db, lesson, "detector", cause, before, after)
    publish(db, lesson)
    # A check must not stay red for a detector that no longer blocks.
    flagged = select(StoredFinding.pr).where(
        StoredFinding.lesson_id == lesson.id, StoredFinding.fate == "open"
    )
    for pr in db.scalars(flagged.distinct()).all():
        emit(db, VerdictChanged(lesson.repo_id, pr))
