"""Counts of what happened in a repository. Nothing here estimates, or claims a cause."""

from collections.abc import Iterable
from typing import Any, cast

from msgspec import Struct
from sqlalchemy import ColumnElement, case, func, literal_column, select
from sqlalchemy.orm import InstrumentedAttribute

from okl.admin.insights.series import Count, Series, series_of
from okl.base.times import DAY
from okl.engine.lessons.values import LIVE
from okl.platform.store.session import Db
from okl.records.detectors.tables import StoredFinding
from okl.records.lessons.repeats import mentions
from okl.records.lessons.tables import HistoryEntry, Lesson, Source
from okl.serve.briefing.tables import LoggedBriefing

STATES = ("active", "candidate", "quarantined", "disabled", "retired", "discarded")
FATES = ("fixed", "dismissed", "waived", "ignored", "open")
BEFORE, AFTER = "before it went live", "after it went live"
_ENOUGH_HISTORY = 7 * DAY


class Growth(Struct, frozen=True):
    """`recorded` says that these are the states as they were, and not today's by when each was raised."""

    series: Series | None
    recorded: bool


def growth(db: Db, repo_id: int) -> Growth:
    """A backfill records years in minutes, so a young store shows when its lessons were first raised."""
    first = db.scalar(select(Lesson.created_at).filter_by(repo_id=repo_id).order_by(Lesson.id).limit(1))
    recorded = first is not None and db.now - first >= _ENOUGH_HISTORY
    counts = _changes_of_state(db, repo_id) if recorded else _first_raised(db, repo_id)
    return Growth(series_of(counts, STATES, running=True), recorded)


def most_repeated(db: Db, repo_id: int, limit: int = 8) -> list[Lesson]:
    repeated = select(Lesson).where(Lesson.repo_id == repo_id, Lesson.state.in_(LIVE), Lesson.seen > 1)
    return list(db.scalars(repeated.order_by(Lesson.seen.desc(), Lesson.id).limit(limit)))


def repeats(db: Db, repo_id: int) -> Series | None:
    raised = mentions(Lesson.repo_id == repo_id, Lesson.state.in_(LIVE))
    keys = _day(raised.c.at), case((raised.c.late, AFTER), else_=BEFORE).label("side")
    counts = select(*keys, func.count()).where(raised.c.repeat).group_by("day", "side")
    found = list(cast(Iterable[Count], db.execute(counts)))
    # It runs up to today, because a time without repeats is what people hope to see.
    return series_of([*found, (int(db.now // DAY), AFTER, 0)], (BEFORE, AFTER)) if found else None


def finding_fates(db: Db, repo_id: int) -> dict[str, int]:
    """Of the findings that people saw. One that a push removed is open until the merge settles it."""
    counts = select(StoredFinding.fate, func.count()).filter_by(repo_id=repo_id, shown=True)
    fates = dict.fromkeys(FATES, 0)
    for fate, count in db.execute(counts.group_by(StoredFinding.fate)):
        fates[fate if fate in fates else "open"] += count
    return fates


def briefings_given(db: Db, repo_id: int, days: int) -> int:
    recent = LoggedBriefing.repo_id == repo_id, LoggedBriefing.at >= db.now - days * DAY
    return db.scalar(select(func.count()).where(*recent)) or 0


def _changes_of_state(db: Db, repo_id: int) -> Iterable[Count]:
    states = (
        HistoryEntry.before["state"].as_string().label("left"),
        HistoryEntry.after["state"].as_string().label("met"),
    )
    changes = (
        select(_day(HistoryEntry.at), *states, func.count())
        .join(Lesson)
        .where(Lesson.repo_id == repo_id, ~Lesson.void, HistoryEntry.action.in_(("created", "state")))
    )
    for day, left, entered, count in db.execute(changes.group_by("day", "left", "met")):
        yield from ((day, left, -count), (day, entered, count))
    yield int(db.now // DAY), STATES[0], 0


def _first_raised(db: Db, repo_id: int) -> Iterable[Count]:
    first = select(func.min(Source.created_at)).where(Source.lesson_id == Lesson.id).scalar_subquery()
    counts = select(_day(func.coalesce(first, Lesson.created_at)), Lesson.state, func.count())
    counts = counts.where(Lesson.repo_id == repo_id, ~Lesson.void).group_by("day", Lesson.state)
    return cast(Iterable[Count], db.execute(counts))


def _day(seconds: ColumnElement[float] | InstrumentedAttribute[float]) -> ColumnElement[Any]:
    return func.floor(seconds / literal_column(str(DAY))).label("day")
