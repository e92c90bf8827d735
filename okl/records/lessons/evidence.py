"""Gather what the policy needs to know about a lesson."""

from collections.abc import Sequence
from typing import Any, cast, get_args

from sqlalchemy import Row, and_, bindparam, or_, select

from okl.engine.lessons.policy import ActionKind, Evidence, MaintainerAction, Opinion, SourceFact
from okl.platform.store.session import Db
from okl.records.lessons.history import OKL
from okl.records.lessons.tables import HistoryEntry, Lesson, Signal, Source
from okl.records.reviews.tables import Pull

FOR, AGAINST = ("thumb_up", "endorse"), ("thumb_down", "objection")
ACTIONS = get_args(ActionKind)

ON_ITS_PULL = and_(Pull.repo_id == Source.repo_id, Pull.number == Source.pr)
_SOURCES = (
    select(Source, Pull.state, Pull.reverted, Pull.merged_at)
    .outerjoin(Pull, ON_ITS_PULL)
    .where(Source.lesson_id == bindparam("lesson"), Source.kind != "record")
)
_ITS_SOURCES = select(Source.id).where(Source.lesson_id == bindparam("lesson"))
_SIGNALS = (
    select(Signal)
    .where(or_(Signal.lesson_id == bindparam("lesson"), Signal.source_id.in_(_ITS_SOURCES)))
    .order_by(Signal.at, Signal.id)
)
_ON_SOURCE = (
    select(Signal.kind, Signal.at, Signal.person)
    .filter_by(source_id=bindparam("source"))
    .order_by(Signal.at, Signal.id)
)


def signals_on(db: Db, source: Source) -> Sequence[Row[str, float, str]]:
    """Each one's kind, time and person."""
    with db.reading_only(Signal):
        return db.connection().execute(_ON_SOURCE, {"source": source.id}).all() if source.id else []


def signals_of(db: Db, lesson: Lesson) -> list[Signal]:
    return list(db.scalars(_SIGNALS, {"lesson": lesson.id}))


def gather_evidence(db: Db, lesson: Lesson) -> tuple[Evidence, dict[int, Source]]:
    rows = db.execute(_SOURCES, {"lesson": lesson.id}).all()
    signals = signals_of(db, lesson)
    adopted = {key for signal in signals if signal.kind == "approve" for key in signal.value.splitlines()}
    facts = [
        _fact(source, "merged" if _name(source) in adopted else state, reverted, merged_at)
        for source, state, reverted, merged_at in rows
    ]
    unmerged = {fact.id for fact in facts if fact.pull != "merged"}
    sources = {source.id: source for source, *_ in rows}
    opinions, actions = [], []
    for signal in signals:
        source = sources.get(signal.source_id or 0)
        if source and not source.vouched and signal.at < source.revised_at:
            continue  # it was said of other words, and an edit may even have moved them to this lesson
        waits = signal.source_id in unmerged
        if signal.kind in FOR or signal.kind in AGAINST:
            opinions.append(Opinion(signal.person, signal.kind in FOR, signal.at, waits))
        elif signal.kind in ACTIONS:
            kind = cast(ActionKind, signal.kind)
            actions.append(MaintainerAction(kind, signal.person, signal.at, signal.value, signal.note, waits))
    evidence = Evidence(
        sources=facts,
        opinions=opinions,
        actions=actions,
        recorded_by=lesson.recorded_by,
        last_activity=lesson.active_at,
        outdated_by=_outdated_by(db, lesson),
    )
    return evidence, sources


def _outdated_by(db: Db, lesson: Lesson) -> str:
    """A lesson that a person worded or shared, or whose detector they set, is only flagged."""
    if lesson.checked != "outdated" or lesson.shared_with or {"title", "body"} & set(lesson.edited):
        return ""
    detector_changes = select(HistoryEntry.id).filter_by(lesson_id=lesson.id, action="detector")
    if db.scalar(detector_changes.where(HistoryEntry.actor != OKL).limit(1)):
        return ""
    return f"{lesson.checked_file}:{lesson.checked_line}"


def adoptable_sources(db: Db, lesson: Lesson) -> str:
    """An approval's value: if the lesson has no merge to wait for, the sources that then count as merged."""
    rows = [] if lesson.released else db.execute(_SOURCES, {"lesson": lesson.id}).all()
    facts = {_name(row[0]): _fact(*row) for row in rows}
    ended = {name: fact for name, fact in facts.items() if fact.pull == "closed" or fact.on_side_branch}
    return "\n".join(ended) if any(fact.id == lesson.lead_source_id for fact in ended.values()) else ""


def _name(source: Source) -> str:
    """Unlike its id, this survives an export."""
    return f"{source.kind}:{source.key}"


def pull_state(source: Source, state: str | None) -> Any:
    """A proposal made on the default branch has no merge to wait for."""
    return state or ("merged" if source.kind == "proposal" and source.branch is None else "open")


def _fact(source: Source, state: str | None, reverted: bool | None, merged_at: float | None) -> SourceFact:
    return SourceFact(
        id=source.id,
        pr=source.pr,
        pull=pull_state(source, state),
        author=source.author,
        verdict=cast(Any, source.verdict),
        trusted=source.trusted,
        withdrawn=source.withdrawn,
        reverted=bool(reverted),
        applied=source.applied,
        on_side_branch=state == "open" and merged_at is not None,
    )
