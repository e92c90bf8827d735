"""What becomes of a detector when its lesson is merged into another. Nothing that was enforced lapses."""

from typing import Literal

from msgspec.structs import replace

from okl.base.json import as_json
from okl.engine.gate.values import Detector
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.detectors.changes import DRAFT, find_detector, is_settled, log_detector, regrade
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.curation import LessonsMerged, MergeUndone
from okl.records.lessons.history import Cause
from okl.records.lessons.tables import Lesson

_EVERY_PATH = ("*",)

DetectorFate = Literal["none", "redrafted", "same", "moves", "replaces", "runs_beside", "goes"]


def detector_fate(db: Db, lesson: Lesson, into: Lesson) -> DetectorFate:
    """What merging `lesson` into `into` would do with its detector."""
    given, own = find_detector(db, lesson), db.get(StoredDetector, into.id)
    if given is None:
        return "none"
    if given.level == "shadow" and given.origin != "person":
        return "redrafted"  # the survivor drafts from the sources of both
    same = own is not None and own.spec is not None and _scoped(own, into) == _scoped(given, lesson)
    if own and same and (own.level == "block" or given.level in (own.level, "shadow")):
        return "same"
    if own is None or (not is_settled(own) and (same or own.level == "shadow")):
        return "replaces" if own and own.spec and not same else "moves"
    return "goes" if given.level == "shadow" else "runs_beside"


def hand_over(db: Db, event: LessonsMerged) -> None:
    """The survivor takes the detector, with its level and scope. If it needs its own, both go on running."""
    lesson, into = event.lesson, event.into
    given, fate = find_detector(db, lesson), detector_fate(db, lesson, into)
    if given and fate in ("moves", "replaces"):
        _copy(db, given, lesson, into)
    elif given and fate == "runs_beside":
        given.spec = as_json(replace(given.detector, lesson_id=into.label))
        log_detector(
            db, into, Cause(f"The detector of {lesson.label} goes on running beside its own."), {}, {}
        )


def take_back(db: Db, event: MergeUndone) -> None:
    lesson, into = event.lesson, event.into
    if (given := find_detector(db, lesson)) and given.outlives_merge:
        given.spec = as_json(replace(given.detector, lesson_id=""))
    if (copy := find_detector(db, into)) and lesson.label in copy.detector.formerly:
        cause = Cause(f"Its detector went back to {lesson.label}.")
        log_detector(db, into, cause, {"pattern": copy.detector.pattern}, {})
        db.delete(copy)
        db.flush()
        enqueue(db, DRAFT, into.id)


def _scoped(stored: StoredDetector, lesson: Lesson) -> Detector:
    """With the paths spelt out, so that another lesson's cannot narrow or widen them."""
    detector = stored.detector
    return replace(detector, paths=detector.paths or tuple(lesson.paths) or _EVERY_PATH)


def _copy(db: Db, given: StoredDetector, lesson: Lesson, into: Lesson) -> None:
    detector = replace(_scoped(given, lesson), formerly=(*given.detector.formerly, lesson.label))
    copy = db.get(StoredDetector, into.id) or StoredDetector(lesson_id=into.id, repo_id=into.repo_id)
    copy.spec, copy.origin, copy.pulls = as_json(detector), given.origin, given.pulls
    copy.outcome, copy.backtest, copy.tested_at = given.outcome, given.backtest, given.tested_at
    # As an order, or drafting from the survivor's other sources could replace the pattern.
    # The reader's warning is no order: it looks at the pattern again beside those sources.
    is_free = given.level == "shadow" or (given.origin == "model" and given.level == "warn")
    copy.ordered = given.ordered if is_free else given.level
    copy.counted_from = db.now
    db.add(copy)
    db.flush()
    log_detector(db, into, Cause(f"Took the detector of {lesson.label}."), {}, {"pattern": detector.pattern})
    regrade(db, into)
