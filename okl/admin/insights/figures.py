"""The things behind the overview's counts. The counts themselves are those of `okl stats`."""

from collections.abc import Iterable
from datetime import datetime
from typing import cast

from msgspec import Struct
from sqlalchemy import case, func, literal_column, select

from okl.admin.insights.series import Count, Series, series_of
from okl.base.times import DAY, moment
from okl.learn.ci.results import family_of
from okl.learn.ci.tables import CiFailure
from okl.platform.store.session import Db
from okl.records.detectors.tables import StoredDetector, StoredFinding
from okl.records.lessons.listing import in_use
from okl.records.lessons.repeats import MAY_BE_REPEATED, mentions
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo
from okl.serve.briefing.stats import FATE, RECENT_DAYS, recent_briefings
from okl.serve.briefing.tables import LoggedBriefing

BEFORE, AFTER = "before it went live", "after it went live"


class Counted(Struct, kw_only=True):
    at: datetime
    title: str
    lessons: list[str] = []
    pr: int | None = None
    url: str = ""
    note: str = ""


def repeats_over_time(db: Db, repo: Repo) -> Series | None:
    raised = mentions(in_use(repo.id), MAY_BE_REPEATED).c
    day = func.floor(raised.at / literal_column(str(DAY))).label("day")
    counts = select(day, case((raised.late, AFTER), else_=BEFORE).label("side"), func.count())
    found = list(cast(Iterable[Count], db.execute(counts.where(raised.repeat).group_by("day", "side"))))
    # It runs up to today, because a time without repeats is what people hope to see.
    return series_of([*found, (int(db.now // DAY), AFTER, 0)], (BEFORE, AFTER)) if found else None


def repeats(db: Db, repo: Repo, which: str, part: slice) -> list[Counted]:
    """`which` is "before" or "after" their lesson went live, or else all."""
    raised = mentions(in_use(repo.id), MAY_BE_REPEATED).c
    rows = select(raised.at, raised.pr, raised.url, Lesson).join(Lesson, Lesson.id == raised.lesson_id)
    rows = rows.where(raised.late == (which == "after")) if which else rows
    rows = rows.where(raised.repeat).order_by(raised.at.desc(), Lesson.id)
    return [
        Counted(at=moment(at), title=lesson.title, lessons=[lesson.label], pr=pr, url=url)
        for at, pr, url, lesson in db.execute(rows.slice(part.start, part.stop))
    ]


def findings(db: Db, repo: Repo, which: str, part: slice) -> list[Counted]:
    """`which` is a fate, or else all."""
    rows = select(StoredFinding, Lesson, FATE).join(Lesson, Lesson.id == StoredFinding.lesson_id)
    rows = rows.where(StoredFinding.repo_id == repo.id, StoredFinding.shown)
    rows = rows.where(FATE.in_([which])) if which else rows
    rows = rows.order_by(StoredFinding.at.desc(), StoredFinding.fingerprint)
    return [
        Counted(
            at=moment(each.at),
            title=lesson.title,
            lessons=[lesson.label],
            pr=each.pr,
            url=f"{repo.url}/pull/{each.pr}",
            note=" · ".join(filter(None, [each.path and f"{each.path}:{each.line}", fate, each.note])),
        )
        for each, lesson, fate in db.execute(rows.slice(part.start, part.stop))
    ]


def backtests(db: Db, repo: Repo, _: str, part: slice) -> list[Counted]:
    rows = select(StoredDetector, Lesson).join(Lesson).order_by(Lesson.seen.desc(), Lesson.id)
    rows = rows.where(StoredDetector.repo_id == repo.id, StoredDetector.level != "shadow")
    return [
        Counted(
            at=moment(each.tested_at or each.counted_from),
            title=lesson.title,
            lessons=[lesson.label],
            note=f"saved {len(result.caught)} of {result.later} · other findings: {result.merged.places_hit}"
            if (result := each.result)
            else "not tried yet",
        )
        for each, lesson in db.execute(rows.slice(part.start, part.stop))
    ]


def briefings(db: Db, repo: Repo, _: str, part: slice) -> list[Counted]:
    rows = select(LoggedBriefing).where(recent_briefings(db, repo.id)).order_by(LoggedBriefing.id.desc())
    return [
        Counted(
            at=moment(each.at),
            title=f"Asked for through {each.channel}",
            lessons=list(each.scores),
            note="" if each.scores else "no lesson applied",
        )
        for each in db.scalars(rows.slice(part.start, part.stop))
    ]


def failures(db: Db, repo: Repo, which: str, part: slice) -> list[Counted]:
    """The commits that failed like the fingerprint `which`. None of a log's words are here."""
    rows = select(CiFailure).filter_by(repo_id=repo.id).order_by(CiFailure.failed_at.desc(), CiFailure.id)
    rows = rows.where(CiFailure.failed_at >= db.now - RECENT_DAYS * DAY)
    rows = rows.filter_by(family=family_of(db, repo.id, which) or "") if which else rows
    return [
        Counted(
            at=moment(each.failed_at),
            title=f"Commit `{each.sha[:7]}`",
            pr=each.pr,
            url=each.url,
            note={"base": "also fails on its base"}.get(each.outcome, each.outcome),
        )
        for each in db.scalars(rows.slice(part.start, part.stop))
    ]
