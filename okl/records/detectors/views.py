"""A detector as the API, the CLI and the dashboard show it."""

from collections import defaultdict
from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select

from okl.base.times import moment
from okl.engine.detectors.values import Backtest
from okl.platform.store.session import Db
from okl.records.detectors.changes import require_detector
from okl.records.detectors.queries import runnable
from okl.records.detectors.tables import StoredDetector, StoredFinding
from okl.records.lessons.tables import Lesson


class DetectorView(Struct, kw_only=True):
    lesson_id: str
    lesson_state: str
    title: str
    kind: str
    pattern: str
    language: str | None
    paths: list[str]
    within: str
    unless: str | None
    level: str
    reason: str
    origin: str
    ordered: str | None
    pulls: list[int]
    backtest: Backtest | None
    tested_at: datetime | None
    # How many of its findings on pull requests met each fate. Those of `shadow` were never shown.
    findings: dict[str, int]


class WouldHaveCaught(Struct, kw_only=True):
    """Summed over the backtests of the detectors that warn or block."""

    detectors: int
    repeats: int  # review comments that repeated those detectors' lessons
    caught: int
    other_findings: int  # one for each detector and change that nobody objected to


def would_have_caught(db: Db, repo_id: int) -> WouldHaveCaught:
    shown = select(StoredDetector).where(StoredDetector.repo_id == repo_id, StoredDetector.level != "shadow")
    results = [each.result or Backtest() for each in db.scalars(shown)]
    return WouldHaveCaught(
        detectors=len(results),
        repeats=sum(each.later for each in results),
        caught=sum(len(each.caught) for each in results),
        other_findings=sum(each.merged.places_hit for each in results),
    )


def detectors_of(db: Db, repo_id: int) -> list[DetectorView]:
    return _views(db, StoredDetector.repo_id == repo_id)


def detector_view(db: Db, lesson: Lesson) -> DetectorView:
    require_detector(db, lesson)
    return _views(db, StoredDetector.lesson_id == lesson.id)[0]


def _views(db: Db, which: ColumnElement[bool]) -> list[DetectorView]:
    fates: defaultdict[int, dict[str, int]] = defaultdict(dict)
    keys = (StoredFinding.lesson_id, StoredFinding.shown, StoredFinding.fate)
    counted = select(*keys, func.count()).join(StoredDetector, StoredDetector.lesson_id == keys[0])
    for lesson_id, shown, fate, count in db.execute(counted.where(which).group_by(*keys)):
        name = fate if shown else "shadow"
        fates[lesson_id][name] = fates[lesson_id].get(name, 0) + count
    rows = select(StoredDetector, Lesson).join(Lesson).where(which, StoredDetector.spec.is_not(None))
    return [
        _view(stored, lesson, fates[lesson.id]) for stored, lesson in db.execute(rows.order_by(Lesson.id))
    ]


def _view(stored: StoredDetector, lesson: Lesson, findings: dict[str, int]) -> DetectorView:
    detector = runnable(stored, lesson)
    return DetectorView(
        lesson_id=lesson.label,
        lesson_state=lesson.state,
        title=lesson.title,
        kind=detector.kind,
        pattern=detector.pattern,
        language=detector.language,
        paths=list(detector.paths),
        within=detector.within,
        unless=detector.unless,
        level=stored.level,
        reason=stored.reason,
        origin=stored.origin,
        ordered=stored.ordered,
        pulls=stored.pulls,
        backtest=stored.result,
        tested_at=moment(stored.tested_at) if stored.tested_at else None,
        findings=findings,
    )
