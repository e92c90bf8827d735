"""The rulebook as a maintainer reads it: by where rules apply, each with how it stands."""

from collections import Counter
from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select, true

from okl.base.times import moment
from okl.engine.lessons.validation import revision_of
from okl.engine.lessons.values import COVERED, LIVE
from okl.platform.store.session import Db
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.listing import WaitingAuthor, state_counts, waiting_authors
from okl.records.lessons.outdated import outdated_lessons
from okl.records.lessons.people import IS_APPROVED
from okl.records.lessons.repeats import mentions
from okl.records.lessons.tables import Lesson

EVERYWHERE = "Everywhere"
_ENFORCING = select(StoredDetector.lesson_id).where(StoredDetector.level != "shadow").correlate(None)


class RuleRow(Struct, kw_only=True):
    lesson: Lesson
    revision: str
    last_raised: datetime | None
    level: str | None  # of its detector, if that warns or blocks
    approved: bool
    outdated: bool


def selections(repo_id: int) -> dict[str, ColumnElement[bool]]:
    """A lesson that a checkup set aside stays in the rulebook until a maintainer has answered."""
    outdated = Lesson.id.in_(outdated_lessons(repo_id).with_only_columns(Lesson.id).correlate(None))
    listed = (Lesson.repo_id == repo_id) & ~Lesson.void & (Lesson.state.in_(LIVE) | outdated)
    parts = {
        "all": true(),
        "unapproved": ~IS_APPROVED,
        "enforced": Lesson.id.in_(_ENFORCING),
        "documented": Lesson.checked.in_(COVERED),
        "outdated": outdated,
    }
    return {name: listed & part for name, part in parts.items()}


def selection_sizes(db: Db, repo_id: int) -> dict[str, int]:
    return {
        name: db.scalar(select(func.count(Lesson.id)).where(which)) or 0
        for name, which in selections(repo_id).items()
    }


def rules_by_place(db: Db, repo_id: int, selection: str, skip: int, limit: int) -> dict[str, list[RuleRow]]:
    """The most repeated first, and so the place with the most repeated rule."""
    which = selections(repo_id)
    best_first = select(Lesson).where(which[selection]).order_by(Lesson.seen.desc(), Lesson.id.desc())
    lessons = db.scalars(best_first.offset(skip).limit(limit)).all()
    shown = Lesson.id.in_([lesson.id for lesson in lessons])
    raised = mentions(shown).c
    last = dict(db.execute(select(raised.lesson_id, func.max(raised.at)).group_by(raised.lesson_id)).all())
    detectors = select(Lesson.id, StoredDetector.level).join(StoredDetector).where(shown, which["enforced"])
    levels = dict(db.execute(detectors).all())
    approved = set(db.scalars(select(Lesson.id).where(shown, IS_APPROVED)))
    outdated = set(db.scalars(select(Lesson.id).where(shown, which["outdated"])))
    sharing = Counter(place for lesson in lessons for place in _places(lesson))
    grouped: dict[str, list[RuleRow]] = {}
    for lesson in lessons:
        row = RuleRow(
            lesson=lesson,
            revision=revision_of(lesson.draft),
            last_raised=moment(last[lesson.id]) if lesson.id in last else None,
            level=levels.get(lesson.id),
            approved=lesson.id in approved,
            outdated=lesson.id in outdated,
        )
        # A rule for several places stands once, where it has the most company.
        grouped.setdefault(max(_places(lesson), key=sharing.__getitem__), []).append(row)
    return grouped


def held_back_by_trust(db: Db, repo_id: int) -> list[WaitingAuthor]:
    """Whose lessons wait, where more of them wait than are in use."""
    authors, states = waiting_authors(db, repo_id), state_counts(db, repo_id)
    in_use = sum(states.get(state, 0) for state in LIVE)
    return authors if sum(each.lessons for each in authors) > in_use else []


def _places(lesson: Lesson) -> list[str]:
    paths = [f"`{path.removeprefix('/')}`" for path in lesson.paths if not path.startswith("!")]
    return paths or [f"All {lesson.language} files" if lesson.language else EVERYWHERE]
