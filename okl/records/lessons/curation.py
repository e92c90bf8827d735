"""What maintainers do to lessons. The caller has checked the role and locked the repository."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from sqlalchemy import select

from okl.base.errors import Conflict, Invalid, NotFound
from okl.base.json import as_json
from okl.engine.lessons.policy import ActionKind
from okl.engine.lessons.validation import checked_fields, require_revision
from okl.engine.lessons.values import LIVE, Draft, Example, Kind, Retirement, Severity
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.lessons.carrying import keep_words, plan_merge
from okl.records.lessons.evidence import adoptable_sources
from okl.records.lessons.history import OKL, Cause, log_change, one_decision
from okl.records.lessons.people import has_approved_words
from okl.records.lessons.readings import untidy
from okl.records.lessons.refresh import refresh_lesson, rewrite
from okl.records.lessons.refusals import require_not_dropped, require_not_merged
from okl.records.lessons.signals import set_signal
from okl.records.lessons.sources import new_lesson
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo


@dataclass(frozen=True)
class LessonsMerged:
    """Sent before `lesson` retires, while its detector still has the level that it had."""

    lesson: Lesson
    into: Lesson


@dataclass(frozen=True)
class MergeUndone:
    lesson: Lesson
    into: Lesson


class LessonEdit(Struct, kw_only=True, forbid_unknown_fields=True):
    """Only the fields given are changed."""

    title: str | UnsetType = UNSET
    body: str | UnsetType = UNSET
    kind: Kind | UnsetType = UNSET
    severity: Severity | UnsetType = UNSET
    paths: list[str] | UnsetType = UNSET
    language: str | UnsetType | None = UNSET
    example: Example | UnsetType | None = UNSET


def record(db: Db, repo: Repo, draft: Draft, actor: str, origin: str = "record") -> Lesson:
    """A lesson that an authorised person states directly is active at once."""
    fields = checked_fields(as_json(draft))
    lesson = new_lesson(db, repo.id, origin)
    lesson.recorded_by = actor
    rewrite(db, lesson, fields, Cause())
    refresh_lesson(db, lesson, Cause(actor=actor), reworded=True)
    return lesson


def edit(db: Db, lesson: Lesson, changes: LessonEdit, actor: str, cause: str = "Edited.") -> None:
    if not (fields := as_json(changes)):
        raise Invalid(f"Give at least one field to change: {', '.join(LessonEdit.__struct_fields__)}.")
    with one_decision(db, lesson):
        set_wording(db, lesson, checked_fields(fields), Cause(cause, actor))


def set_wording(db: Db, lesson: Lesson, fields: dict[str, Any], cause: Cause) -> None:
    lesson.edited = sorted({*lesson.edited, *fields})
    refresh_lesson(db, lesson, reworded=rewrite(db, lesson, fields, cause))


def record_action(
    db: Db, lesson: Lesson, kind: ActionKind, actor: str, value: str = "", note: str = ""
) -> None:
    require_not_merged(db, lesson)
    with one_decision(db, lesson) as key:
        set_signal(db, lesson, key, kind, actor, value=value, note=note)


def approve(db: Db, lesson: Lesson, actor: str, revision: str | None = None) -> None:
    """Active now or, if it comes from an open pull request, once that merges. That of a closed one is adopted.

    With `revision`, it is refused if the lesson has been reworded or dropped since it was read.
    """
    require_not_merged(db, lesson)
    if revision is not None:
        require_not_dropped(db, lesson)
    require_revision(lesson.draft, revision)
    adopted = adoptable_sources(db, lesson)
    with one_decision(db, lesson) as key:
        if lesson.lead_source_id and not (lead := db.get_one(Source, lesson.lead_source_id)).trusted:
            # Dated like the words that it stands behind, so that it covers no later revision of them.
            set_signal(db, lead, f"{key}+endorse", "accept", actor, at=lead.revised_at)
        set_signal(db, lesson, key, "approve", actor, value=adopted)


def disable(db: Db, lesson: Lesson, actor: str, reason: str = "") -> None:
    record_action(db, lesson, "disable", actor, note=reason)


def enable(db: Db, lesson: Lesson, actor: str) -> None:
    """Back to the state that its evidence gives, and safe from being disabled by the counts or by a checkup."""
    answered = lesson.checked_text if lesson.checked == "outdated" else ""
    record_action(db, lesson, "enable", actor, value=answered)


def retire(
    db: Db, lesson: Lesson, actor: str, how: Retirement, reason: str, by: Lesson | None = None
) -> None:
    if not reason.strip():
        raise Invalid("Retiring a lesson needs a reason.")
    if (how == "replaced") != (by is not None):
        raise Invalid(
            f"Only a replaced lesson has a successor. Retire it as replaced, or leave {by.label} out."
            if by
            else f"Say which lesson replaces {lesson.label}."
        )
    if by:
        _check_pair(lesson, by)
    record_action(db, lesson, "retire", actor, value=f"replaced by {by.label}" if by else how, note=reason)
    if by:
        refresh_lesson(db, by)


def merge(db: Db, lesson: Lesson, into: Lesson, actor: str) -> None:
    """Hand over the sources and what people have given `lesson`, and retire it as replaced."""
    _check_pair(lesson, into)
    require_not_merged(db, lesson)
    plan, was_in_use = plan_merge(db, lesson, into), lesson.state in LIVE or into.state in LIVE
    ids = db.scalars(select(Source.id).where(Source.lesson_id == lesson.id)).all()
    with one_decision(db, lesson) as key:
        emit(db, LessonsMerged(lesson, into))
        successor = f"replaced by {into.label}"
        set_signal(db, lesson, key, "retire", actor, value=successor, note="the two were merged")
        keep_words(db, lesson, into, plan.words, key)
        move_sources(db, ids, lesson, into, Cause(f"Merged {lesson.label} into {into.label}.", actor, key))
        if plan.approver:
            set_signal(db, into, f"{key}+approve", "approve", plan.approver, value=plan.adopted)
        if actor != OKL and was_in_use:
            _keep_in_use(db, into, actor, key)


def split(db: Db, lesson: Lesson, source_ids: Collection[int], actor: str) -> Lesson:
    """Make a lesson of its own from some of the sources. Edits, approvals and the detector stay behind."""
    own = {
        s.id: s for s in db.scalars(select(Source).where(Source.lesson_id == lesson.id)) if s.kind != "record"
    }
    if missing := sorted(set(source_ids) - set(own)):
        raise NotFound(f"{lesson.label} has no source {missing[0]}.")
    if not source_ids or (set(source_ids) == set(own) and lesson.recorded_by is None):
        raise Invalid("Choose at least one source to split off, and leave at least one.")
    part = new_lesson(db, lesson.repo_id, own[min(source_ids)].kind)
    with one_decision(db, lesson) as key:
        if lesson.released and has_approved_words(db, lesson):
            keep_words(db, lesson, lesson, {"title", "body"} - set(lesson.edited), key)
        cause = Cause(f"Split {part.label} from {lesson.label}.", actor, key)
        move_sources(db, source_ids, lesson, part, cause)
        log_change(db, lesson, "state", cause, {"state": lesson.state}, {"state": lesson.state})
        # Either half may now consist of threads that were kept only as repeats.
        for half in (lesson, part):
            if half.void and (lead := db.get_one(Source, half.lead_source_id)).vouched:
                set_signal(db, lead, f"{key}+{half.label}", "accept", actor)
    return part


def move_sources(db: Db, source_ids: Collection[int], origin: Lesson, target: Lesson, cause: Cause) -> None:
    before = {"lesson": origin.label} | _lead_of(db, origin)
    moved = reassign(db, source_ids, origin, target, cause.actor)
    log_change(db, target, "sources", cause, before, {"sources": moved})
    target.active_at = db.now
    for lesson in (origin, target):
        refresh_lesson(db, lesson, Cause(cause.text, cause.actor))


def reassign(db: Db, source_ids: Collection[int], origin: Lesson, target: Lesson, actor: str) -> list[int]:
    """Returns those that `origin` held. Both lessons then need a refresh."""
    sources = db.scalars(select(Source).where(Source.lesson_id == origin.id, Source.id.in_(source_ids))).all()
    for source in sources:
        untidy(source)
        source.lesson_id, source.pinned = target.id, source.pinned or actor != OKL
    return sorted(source.id for source in sources)


def _lead_of(db: Db, lesson: Lesson) -> dict[str, Any]:
    """What undoing needs to word the lesson as it is now. Tidied words do not survive a move."""
    if (lead := db.get(Source, lesson.lead_source_id or 0)) is None:
        return {}
    tidied = {"wording": lead.wording, "digest": lead.digest, "seen": lesson.tidied_seen}
    return {"lead": lead.id} | ({"tidied": tidied} if lead.worded_by == "tidy" else {})


def _keep_in_use(db: Db, into: Lesson, actor: str, key: str) -> None:
    if into.state not in LIVE:
        set_signal(db, into, f"{key}+enable", "enable", actor)
    if into.state not in LIVE:
        raise Conflict(f"Agents would no longer hear it, as {into.label} is not in use. Merge the other way.")


def _check_pair(lesson: Lesson, successor: Lesson) -> None:
    if lesson.id == successor.id or lesson.repo_id != successor.repo_id:
        raise Invalid("That takes two different lessons of one repository.")
    if successor.state == "retired":
        raise Conflict(f"{successor.label} is retired itself.")
