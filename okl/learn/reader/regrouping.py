"""Carry out what grouping and tidying ask for, as far as people's decisions allow."""

from msgspec.structs import replace
from sqlalchemy import func, select

from okl.engine.lessons.values import LIVE
from okl.engine.reader.tidying import Tidied
from okl.platform.store.session import Db
from okl.records.lessons.curation import merge, move_sources, retire
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.history import OKL, Cause
from okl.records.lessons.links import is_dismissed, suspect
from okl.records.lessons.people import has_action, has_approved_words, is_decided, is_regrouped
from okl.records.lessons.readings import untidy
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.repeats import mentions
from okl.records.lessons.sources import new_lesson
from okl.records.lessons.tables import BY_THE_READER, Lesson, Source
from okl.records.reviews.tables import Pull


def merge_lessons(db: Db, members: list[Lesson]) -> dict[Lesson, Lesson]:
    """Into one that a person has worked on, or else the oldest in use. Returns where each merged one went."""
    decided = {each.id for each in members if is_decided(db, each)}
    survivor, *rest = sorted(
        members, key=lambda each: (each.id not in decided, each.state not in LIVE, each.id)
    )
    regrouped = is_regrouped(db, survivor)  # perhaps away from one of these
    merged = {}
    for lesson in rest:
        if regrouped or lesson.id in decided or is_dismissed(db, lesson, survivor, "similar"):
            suspect(db, lesson.id, survivor.id, "similar")
            continue
        merged[lesson] = survivor
        if lesson.state in LIVE:
            merge(db, lesson, survivor, OKL)
        else:
            ids = db.scalars(select(Source.id).where(Source.lesson_id == lesson.id)).all()
            move_sources(db, ids, lesson, survivor, Cause("An earlier remark makes the same point."))
    survivor.compared = True
    return merged


def split_and_word(db: Db, lesson: Lesson, strays: list[list[Source]], entry: Tidied) -> None:
    for group in strays:
        _split_off(db, lesson, group, keep_lead=is_decided(db, lesson))
    if entry.title and not keeps_its_words(db, lesson):
        _word(db, lesson, entry)


def keeps_its_words(db: Db, lesson: Lesson) -> bool:
    return lesson.recorded_by is not None or has_approved_words(db, lesson)


def supersede(db: Db, older: Lesson, later: Lesson) -> None:
    """The later of two opposite lessons stands. Where a person has a say in the older, they get to decide."""
    if older is later or older.state not in LIVE or is_dismissed(db, older, later, "conflict"):
        return
    if (
        later.state in LIVE
        and not is_decided(db, older)
        and _last_raised(db, older) < _last_raised(db, later)
    ):
        retire(db, older, OKL, "replaced", "later reviews ask for the opposite", later)
    else:
        suspect(db, older.id, later.id, "conflict")


def _split_off(db: Db, lesson: Lesson, group: list[Source], keep_lead: bool) -> None:
    free = [
        source
        for source in group
        if source.lesson_id == lesson.id
        and not (
            source.pinned or has_action(db, source) or (keep_lead and source.id == lesson.lead_source_id)
        )
    ]
    if free:
        part = new_lesson(db, lesson.repo_id, free[0].kind)
        move_sources(db, [each.id for each in free], lesson, part, Cause(f"Split from {lesson.label}."))
        part.compared = True  # or the next answer might only merge it back


def _word(db: Db, lesson: Lesson, entry: Tidied) -> None:
    """The source with the best example carries the words, and so becomes the lead."""
    its = select(Source).join(Pull, ON_ITS_PULL).where(Source.lesson_id == lesson.id, Pull.state == "merged")
    sources = db.scalars(
        its.where(Source.worded_by.in_(BY_THE_READER), Source.trusted, ~Source.withdrawn)
    ).all()
    for source in sources:
        untidy(source)
    drafts = [(source, draft) for source in sources if source.verdict != "skip" and (draft := source.draft)]
    if drafts:
        best, draft = max(drafts, key=lambda pair: _worth_as_example(pair[0]))
        severity = "high" if any(each.severity == "high" for _, each in drafts) else draft.severity
        paths, language = entry.scope
        best.draft = replace(
            draft, title=entry.title, body=entry.reason, severity=severity, paths=paths, language=language
        )
        best.worded_by = "tidy"
        refresh_lesson(db, lesson)


def _worth_as_example(source: Source) -> tuple[bool, bool, float]:
    """One that shows its remedy, then a stated rule, then the latest, whose code is most like today's."""
    example = (source.wording or {}).get("example") or {}
    return bool(example.get("after") or source.fixed_code), source.verdict == "keep", source.created_at


def _last_raised(db: Db, lesson: Lesson) -> float:
    return db.scalar(select(func.max(mentions(Lesson.id == lesson.id).c.at))) or 0
