"""Bring a lesson in line with its evidence: its words, its state, and everyone who follows it."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace
from sqlalchemy import bindparam, select

from okl.base.json import as_json
from okl.base.scope import covers
from okl.engine.checkup.values import remedy_digest
from okl.engine.gate.renames import followed
from okl.engine.lessons.ids import lesson_number
from okl.engine.lessons.policy import Decision, backing_of, decide, teaches
from okl.engine.lessons.values import LIVE, Draft
from okl.engine.threads.wording import clarity_of, widen
from okl.platform.events import emit
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.lessons.evidence import gather_evidence
from okl.records.lessons.history import Cause, log_change
from okl.records.lessons.readings import untidy
from okl.records.lessons.repeats import times_raised
from okl.records.lessons.tables import BY_THE_READER, WORDED_BY, Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Organisation

REFRESH = "lessons.refresh"
_CROWDED = select(Source.id).where(Source.lesson_id == bindparam("lesson")).offset(30).limit(1)


@dataclass(frozen=True)
class LessonChanged:
    """Anything about it may have changed, its sources included. `state_before` is "" for a new lesson."""

    lesson: Lesson
    state_before: str
    reworded: bool


def refresh_lesson(db: Db, lesson: Lesson, cause: Cause | None = None, *, reworded: bool = False) -> None:
    lock_repo(db, lesson.repo_id)
    evidence, sources = gather_evidence(db, lesson)
    backing, facts = backing_of(evidence.sources)
    recorded = lesson.recorded_by is not None
    released = recorded or backing == "merged"
    seen = times_raised(db, lesson)
    if seen > lesson.seen or (released and not lesson.released):
        lesson.active_at = db.now
    if seen < lesson.tidied_seen:  # its tidied words may rest on the thread that is gone
        lesson.tidied_seen = 0
        for source in sources.values():
            untidy(source)
    lesson.seen, lesson.released, lesson.trusted = seen, released, released or backing == "open"
    touched = recorded or evidence.actions or lesson.edited
    lesson.void = not (touched or teaches(evidence.sources))
    if not recorded:
        approved = any(action.kind == "approve" for action in evidence.actions)
        reworded |= _reword(db, lesson, [sources[fact.id] for fact in facts], approved)
    decision = decide(replace(evidence, last_activity=lesson.active_at), db.settings.thresholds, db.now)
    state_before = lesson.state
    _enter(db, lesson, decision, cause or Cause())
    publish(db, lesson)
    emit(db, LessonChanged(lesson, state_before, reworded))


def refresh_soon(db: Db, lesson: Lesson) -> None:
    """For one more source or merge. A much repeated lesson gathers these into one job, which reads its sources once."""
    if db.scalar(_CROWDED, {"lesson": lesson.id}):
        enqueue(db, REFRESH, lesson.id)
    else:
        refresh_lesson(db, lesson)


def publish(db: Db, lesson: Lesson) -> None:
    """Make a change visible to whoever follows the repository's or the organisation's version."""
    repo = lock_repo(db, lesson.repo_id)
    repo.version += 1
    lesson.version, lesson.updated_at = repo.version, db.now
    if lesson.shared_with:
        first = db.upsert(Organisation).values(name=lesson.shared_with, version=1)
        db.execute(
            first.on_conflict_do_update(index_elements=["name"], set_={"version": Organisation.version + 1})
        )


def rewrite(db: Db, lesson: Lesson, fields: dict[str, Any], cause: Cause) -> bool:
    """Set wording fields, given as JSON values. Says whether any differed."""
    after = {name: value for name, value in fields.items() if getattr(lesson, name) != value}
    if after and lesson.state:
        log_change(db, lesson, "text", cause, {name: getattr(lesson, name) for name in after}, after)
    for name, value in after.items():
        setattr(lesson, name, value)
    return bool(after)


def _reword(db: Db, lesson: Lesson, sources: list[Source], approved: bool) -> bool:
    """Words that a maintainer approved stay for as long as their source does."""
    worded = [(source, draft) for source in sources if (draft := source.draft)]
    if not worded:
        return False
    kept = lesson.lead_source_id if approved and lesson.released and lesson.live_at is not None else None
    lead, draft = max(worded, key=lambda pair: (pair[0].id == kept, _fitness(*pair)))
    lesson.lead_source_id, lesson.confidence = lead.id, lead.confidence
    if draft.example and draft.example.after is None and lead.fixed_code:
        draft = replace(draft, example=replace(draft.example, after=lead.fixed_code))
    if (
        lesson.stale_remedy
        and draft.example
        and remedy_digest(draft.example.after or "") == lesson.stale_remedy
    ):
        draft = replace(draft, example=None)
    if beyond := [
        other for source, other in worded if source is not lead and _lies_beyond(draft, other, lead)
    ]:
        paths, language = widen([draft, *beyond])
        draft = replace(draft, paths=paths, language=language)
    if moves := lesson.moves:
        draft = replace(draft, paths=followed(draft.paths, lambda place: moves.get(place, ())))
    fields = {name: value for name, value in as_json(draft).items() if name not in lesson.edited}
    origin = "all its sources" if lead.worded_by == "tidy" else f"#{lead.pr}" if lead.pr else "its source"
    return rewrite(db, lesson, fields, Cause(f"Worded from {origin}."))


def _lies_beyond(draft: Draft, other: Draft, lead: Source) -> bool:
    """A reader's scope is widened only by a file that it does not cover."""
    if lead.worded_by not in BY_THE_READER:
        return True
    return other.example is not None and not covers(draft.paths, draft.language, other.example.path)


def _fitness(source: Source, draft: Draft) -> tuple[int, bool, int, float, float, str]:
    rank = WORDED_BY.index(source.worded_by) if source.verdict != "skip" else -1
    # Confidence says that a thread teaches something, not whether its sentence can stand as a title.
    clarity = 0 if source.worded_by else clarity_of(draft.title)
    return rank, source.verdict == "keep", clarity, source.confidence, -source.created_at, source.key


def _enter(db: Db, lesson: Lesson, decision: Decision, cause: Cause) -> None:
    if decision.state != lesson.state or cause.signal_key:
        action = "state" if lesson.state else "created"
        explained = cause._replace(text=cause.text or decision.reason)
        log_change(db, lesson, action, explained, {"state": lesson.state}, {"state": decision.state})
    lesson.state, lesson.reason = decision.state, decision.reason
    retired = decision.action.value if decision.action and decision.state == "retired" else ""
    retirement, _, successor = retired.partition(" by ")
    lesson.retirement, lesson.replaced_by = (
        retirement or None,
        lesson_number(successor) if successor else None,
    )
    if decision.state in LIVE and lesson.live_at is None:
        lesson.live_at = db.now
