"""Whether briefings work: what was shown, what came of it, and which points came up again."""

from collections import Counter, defaultdict
from collections.abc import Callable

from msgspec import Struct
from sqlalchemy import func, select

from okl.base.times import DAY
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.values import LIVE
from okl.platform.store.session import Db
from okl.records.detectors.views import WouldHaveCaught, would_have_caught
from okl.records.lessons.repeats import mentions
from okl.records.lessons.signals import BRIEFING_FAILED
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.serve.briefing.tables import LoggedBriefing, ReportedOutcome, Showing

RECENT_DAYS = 30
# Before this many showings, having had no good report says little.
_FAIR_TRIAL = 5


class LessonStats(Struct, kw_only=True):
    id: str
    title: str
    state: str
    # On how many pull requests it was raised before it went live, and on how many more since.
    raised_before: int
    raised_after: int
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
    repeated: Group
    failed: Group
    helpful: Group
    never_shown: Group
    never_useful: Group


def stats_of(db: Db, repo_id: int, limit: int = 10) -> Stats:
    lessons = lesson_stats(db, repo_id)

    def group(
        belongs: Callable[[LessonStats], object], weight: Callable[[LessonStats], tuple[int, ...]]
    ) -> Group:
        members = sorted(filter(belongs, lessons), key=weight, reverse=True)
        return Group(len(members), members[:limit])

    recent = (LoggedBriefing.repo_id == repo_id) & (LoggedBriefing.at > db.now - RECENT_DAYS * DAY)
    channels = select(LoggedBriefing.channel, func.count()).where(recent).group_by(LoggedBriefing.channel)
    return Stats(
        live_lessons=len(lessons),
        recent_days=RECENT_DAYS,
        briefings_by_channel=dict(db.execute(channels).all()),
        outcomes={name: sum(getattr(s, name) for s in lessons) for name in ("helped", "irrelevant", "wrong")},
        repeats_before=sum(max(each.raised_before - 1, 0) for each in lessons),
        repeats_after=sum(each.raised_after for each in lessons),
        would_have_caught=would_have_caught(db, repo_id),
        repeated=group(
            lambda s: s.raised_before > 1 or s.raised_after, lambda s: (s.raised_after, s.raised_before)
        ),
        failed_briefings=sum(each.failed for each in lessons),
        failed=group(lambda s: s.failed, lambda s: (s.failed,)),
        helpful=group(lambda s: s.helped, lambda s: (s.helped,)),
        never_shown=group(lambda s: not s.briefed, lambda s: (s.state == "active", s.raised_before)),
        never_useful=group(_never_useful, lambda s: (s.irrelevant + s.wrong, s.shown)),
    )


def lesson_stats(db: Db, repo_id: int) -> list[LessonStats]:
    """For each live lesson, oldest first."""
    live = (Lesson.repo_id == repo_id) & Lesson.state.in_(LIVE) & ~Lesson.void
    each = mentions(live).c
    counts = select(each.lesson_id, func.count().filter(~each.late), func.count().filter(each.late))
    raised = {
        number: (before, after) for number, before, after in db.execute(counts.group_by(each.lesson_id))
    }
    shown = dict(db.execute(select(Showing.lesson_id, Showing.times).where(Showing.repo_id == repo_id)).all())
    outcomes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    reported = (ReportedOutcome.lesson_id, ReportedOutcome.outcome)
    for number, outcome, times in db.execute(
        select(*reported, func.count()).where(ReportedOutcome.repo_id == repo_id).group_by(*reported)
    ):
        outcomes[number][outcome] = times
    failures = select(Source.lesson_id, func.count()).join(Signal, Signal.source_id == Source.id)
    is_failure = (Signal.repo_id == repo_id) & (Signal.kind == BRIEFING_FAILED)
    failed = dict(db.execute(failures.where(is_failure).group_by(Source.lesson_id)).all())
    return [
        LessonStats(
            id=lesson_label(number),
            title=title,
            state=state,
            raised_before=raised.get(number, (0, 0))[0],
            raised_after=raised.get(number, (0, 0))[1],
            shown=shown.get(number, 0),
            briefed=number in shown,
            helped=outcomes[number]["helped"],
            irrelevant=outcomes[number]["irrelevant"],
            wrong=outcomes[number]["wrong"],
            failed=failed.get(number, 0),
        )
        for number, title, state in db.execute(
            select(Lesson.id, Lesson.title, Lesson.state).where(live).order_by(Lesson.id)
        )
    ]


def _never_useful(lesson: LessonStats) -> bool:
    complaints = lesson.irrelevant + lesson.wrong
    return not lesson.helped and lesson.shown >= (1 if complaints else _FAIR_TRIAL)
