"""Whether briefings work: what was shown, what came of it, and which points came up again."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct
from sqlalchemy import ColumnElement, case, func, or_, select

from okl.base.times import DAY
from okl.engine.lessons.ids import lesson_label
from okl.platform.store.session import Db
from okl.records.detectors.tables import StoredFinding
from okl.records.detectors.views import WouldHaveCaught, would_have_caught
from okl.records.lessons.listing import in_use
from okl.records.lessons.repeats import MAY_BE_REPEATED, mentions
from okl.records.lessons.signals import BRIEFING_FAILED
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.records.reviews.tables import Pull
from okl.serve.briefing.tables import LoggedBriefing, ReportedOutcome, Showing

RECENT_DAYS = 30
# Before this many showings, having had no good report says little.
_FAIR_TRIAL = 5
# Where this many repeats were due, chance alone brings none about one time in twenty.
_TELLING_SILENCE = 3
FATES = ("fixed", "dismissed", "waived", "ignored", "open")
# A finding that a push removed is open until the merge settles it.
FATE = case((StoredFinding.fate.in_(FATES), StoredFinding.fate), else_="open").label("settled")


class LessonStats(Struct, kw_only=True):
    id: str
    title: str
    state: str
    # On how many pull requests it was raised before it went live, and on how many more since.
    raised_before: int
    raised_after: int
    # Since agents were first told or, if no briefing is known, since it went live: on how many pull requests
    # it was raised, and how many merged before and since.
    raised_since: int
    merged_before: int
    merged_since: int
    shown: int  # as a card
    briefed: bool  # as a card or a line
    helped: int
    irrelevant: int
    wrong: int
    # How often a person had to correct an agent that had been briefed on it.
    failed: int


class Group(Struct):
    count: int
    items: list[LessonStats]


class Stats(Struct, kw_only=True):
    live_lessons: int
    recent_days: int
    briefings_by_channel: dict[str, int]
    outcomes: dict[str, int]
    # A repeat is each pull request after the first on which a point was raised.
    repeats_before: int
    repeats_after: int
    failed_briefings: int
    would_have_caught: WouldHaveCaught
    # What became of the gate's findings on pull requests, of those that people saw.
    findings: dict[str, int]
    # Each repeated lesson is in one of the three groups that follow.
    repeated: Group
    still_repeated: Group
    stopped: Group
    too_early: Group
    failed: Group
    helpful: Group
    never_shown: Group
    never_useful: Group


def stats_of(db: Db, repo_id: int, limit: int = 10) -> Stats:
    lessons = _notable_lessons(db, repo_id, limit)
    live = select(func.count()).select_from(Lesson).where(in_use(repo_id))

    def group(
        belongs: Callable[[LessonStats], object], weight: Callable[[LessonStats], tuple[int, ...]]
    ) -> Group:
        members = sorted(filter(belongs, lessons), key=weight, reverse=True)
        return Group(len(members), members[:limit])

    never_shown = group(lambda s: not s.briefed, lambda s: (s.state == "active", s.raised_before))
    recent = recent_briefings(db, repo_id)
    fates = select(FATE, func.count()).where(StoredFinding.repo_id == repo_id, StoredFinding.shown)
    channels = select(LoggedBriefing.channel, func.count()).where(recent).group_by(LoggedBriefing.channel)
    return Stats(
        live_lessons=db.scalar(live) or 0,
        recent_days=RECENT_DAYS,
        briefings_by_channel=dict(db.execute(channels).all()),
        outcomes={name: sum(getattr(s, name) for s in lessons) for name in ("helped", "irrelevant", "wrong")},
        repeats_before=sum(max(each.raised_before - 1, 0) for each in lessons),
        repeats_after=sum(each.raised_after for each in lessons),
        would_have_caught=would_have_caught(db, repo_id),
        findings=dict.fromkeys(FATES, 0) | dict(db.execute(fates.group_by("settled")).all()),
        repeated=group(_trend, _times_raised),
        still_repeated=group(lambda s: _trend(s) == "still_repeated", _times_raised),
        stopped=group(lambda s: _trend(s) == "stopped", _times_raised),
        too_early=group(lambda s: _trend(s) == "too_early", _times_raised),
        failed_briefings=sum(each.failed for each in lessons),
        failed=group(lambda s: s.failed, lambda s: (s.failed,)),
        helpful=group(lambda s: s.helped, lambda s: (s.helped,)),
        never_shown=Group(db.scalar(live.where(_never_shown(repo_id))) or 0, never_shown.items),
        never_useful=group(_never_useful, lambda s: (s.irrelevant + s.wrong, s.shown)),
    )


def recent_briefings(db: Db, repo_id: int) -> ColumnElement[bool]:
    return (LoggedBriefing.repo_id == repo_id) & (LoggedBriefing.at > db.now - RECENT_DAYS * DAY)


def _never_shown(repo_id: int) -> ColumnElement[bool]:
    return Lesson.id.not_in(select(Showing.lesson_id).where(Showing.repo_id == repo_id))


def _notable_lessons(db: Db, repo_id: int, limit: int) -> list[LessonStats]:
    """The live lessons that add to a sum or may stand in a group's first `limit`, oldest first. Most do neither."""
    reported = select(ReportedOutcome.lesson_id).where(ReportedOutcome.repo_id == repo_id)
    by_outcome = reported.add_columns(ReportedOutcome.outcome, func.count())
    by_outcome = by_outcome.group_by(ReportedOutcome.lesson_id, ReportedOutcome.outcome)
    outcomes = {(number, outcome): times for number, outcome, times in db.execute(by_outcome)}
    failures = select(Source.lesson_id).join(Signal, Signal.source_id == Source.id)
    failures = failures.where(Signal.repo_id == repo_id, Signal.kind == BRIEFING_FAILED)
    failed: dict[int | None, int] = dict(
        db.execute(failures.add_columns(func.count()).group_by(Source.lesson_id)).all()
    )
    tried = select(Showing.lesson_id).where(Showing.repo_id == repo_id, Showing.times >= _FAIR_TRIAL)
    unshown = select(Lesson.id).where(in_use(repo_id), _never_shown(repo_id), ~MAY_BE_REPEATED)
    unshown = unshown.order_by(Lesson.state != "active", Lesson.seen.desc(), Lesson.id).limit(limit)
    lists = (Lesson.id.in_(ids.correlate(None)) for ids in (reported, failures, tried, unshown))
    notable = in_use(repo_id) & or_(MAY_BE_REPEATED, *lists)
    merged = select(Pull.merged_at).filter_by(repo_id=repo_id, state="merged")
    merges = sorted(at or 0 for at in db.connection().scalars(merged))
    each = (mentioned := mentions(notable)).c
    its_showing = (Showing.repo_id == repo_id) & (Showing.lesson_id == Lesson.id)
    told_at = func.coalesce(Showing.first_at, Lesson.live_at)
    sides = ~each.late, each.late, each.late & (each.at > told_at)
    counts = select(Lesson.id, *(func.count().filter(side) for side in sides))
    counts = counts.join_from(Lesson, mentioned, each.lesson_id == Lesson.id)
    counts = counts.outerjoin(Showing, its_showing).group_by(Lesson.id)
    raised = defaultdict(lambda: [0, 0, 0], {number: times for number, *times in db.execute(counts)})
    return [
        LessonStats(
            id=lesson_label(number),
            title=title,
            state=state,
            raised_before=raised[number][0],
            raised_after=raised[number][1],
            raised_since=raised[number][2],
            merged_before=(before := bisect(merges, told or db.now)),
            merged_since=len(merges) - before,
            shown=shown or 0,
            briefed=shown is not None,
            helped=outcomes.get((number, "helped"), 0),
            irrelevant=outcomes.get((number, "irrelevant"), 0),
            wrong=outcomes.get((number, "wrong"), 0),
            failed=failed.get(number, 0),
        )
        for number, title, state, told, shown in db.execute(
            select(Lesson.id, Lesson.title, Lesson.state, told_at, Showing.times)
            .outerjoin(Showing, its_showing)
            .where(notable)
            .order_by(Lesson.id)
        )
    ]


def _trend(lesson: LessonStats) -> str | None:
    """Silence says that a point stopped only if agents were told, and it had its chances to come up."""
    if lesson.raised_since:
        return "still_repeated"
    if lesson.raised_before < 2 and not lesson.raised_after:
        return None
    raised = lesson.raised_before + lesson.raised_after
    due = raised / max(lesson.merged_before, raised) * lesson.merged_since
    return "stopped" if lesson.briefed and due >= _TELLING_SILENCE else "too_early"


def _times_raised(lesson: LessonStats) -> tuple[int, int]:
    return lesson.raised_since, lesson.raised_before + lesson.raised_after


def _never_useful(lesson: LessonStats) -> bool:
    complaints = lesson.irrelevant + lesson.wrong
    return not lesson.helped and lesson.shown >= (1 if complaints else _FAIR_TRIAL)
