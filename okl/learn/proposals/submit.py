"""Take an agent's proposal. The caller has checked the role and locked the repository."""

import hashlib
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import select

from okl.base.errors import Conflict, Invalid
from okl.base.json import as_json
from okl.base.text.sanitise import clean_code, clean_prose
from okl.engine.lessons.validation import checked_fields
from okl.engine.lessons.values import Draft, Retirement
from okl.engine.threads.matching import Point
from okl.learn.proposals.branches import pull_of
from okl.learn.proposals.review import change_label, count_pending
from okl.learn.proposals.tables import ProposedChange
from okl.learn.threads.placement import learn_from
from okl.platform.store.session import Db
from okl.records.lessons.curation import LessonEdit
from okl.records.lessons.signals import BRIEFING_FAILED, set_signal
from okl.records.lessons.sources import attach, find_source, source_keyed
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo

MOST_PENDING = 1000
_CONFIDENCE = 0.1  # any reviewer's wording is preferred to an agent's


class ProposalReceipt(Struct):
    """It holds none of the lesson's words, which may be a stranger's."""

    id: str
    lesson_id: str
    count: int
    message: str


def propose_lesson(
    db: Db, repo: Repo, draft: Draft, point: Point, author: str, branch: str | None
) -> ProposalReceipt:
    """`draft` has been through `checked_draft`. The same words from the same branch count once."""
    branch = None if branch == repo.default_branch else clean_code(branch or "") or None
    key = _digest(author, branch, draft)
    if (source := find_source(db, repo, "proposal", key)) is None:
        _check_room(db, repo.id)
        source = source_keyed(db, repo, "proposal", key)
        source.author, source.branch, source.pr = author, branch, pull_of(db, repo, branch)
        source.draft, source.chosen, source.confidence = draft, "keep", _CONFIDENCE
        learn_from(db, source, point)
    if source.lesson_id is None:
        raise Conflict("This was proposed before, and a maintainer turned it down.")
    return _receipt(db, db.get_one(Lesson, source.lesson_id), source)


def count_repeat(
    db: Db, repo: Repo, lesson: Lesson, occasion: str, was_briefed: bool, author: str
) -> ProposalReceipt:
    """A person had to tell their agent what a lesson says. It brings no words, and each occasion counts once."""
    key = _digest(author, occasion, lesson.id)
    if (source := find_source(db, repo, "proposal", key)) is None:
        source = source_keyed(db, repo, "proposal", key)
        source.author, source.pinned = author, True
        attach(db, source, lesson)
    if was_briefed:
        set_signal(db, source, f"{BRIEFING_FAILED}:{key}", BRIEFING_FAILED, author)
    return _receipt(db, lesson, source)


def propose_update(db: Db, lesson: Lesson, changes: LessonEdit, reason: str, author: str) -> ProposalReceipt:
    fields = checked_fields(as_json(changes))
    if not (fields := {name: value for name, value in fields.items() if getattr(lesson, name) != value}):
        raise Invalid(f"That would change nothing in {lesson.label}.")
    return _propose_change(db, lesson, "update", fields, reason, author)


def propose_retirement(
    db: Db, lesson: Lesson, how: Retirement, by: Lesson | None, reason: str, author: str
) -> ProposalReceipt:
    if (how == "replaced") != (by is not None) or (by and (by is lesson or by.repo_id != lesson.repo_id)):
        raise Invalid("A replaced lesson names another of its repository with `by`, and no other kind does.")
    return _propose_change(db, lesson, "retire", {"kind": how, "by": by and by.label}, reason, author)


def _propose_change(
    db: Db, lesson: Lesson, action: str, fields: dict[str, Any], reason: str, author: str
) -> ProposalReceipt:
    if not (reason := clean_prose(reason)):
        raise Invalid("A proposal needs a reason, for the maintainer who decides on it.")
    if lesson.state == "retired":
        raise Conflict(f"{lesson.label} is retired already.")
    digest = _digest(action, fields)
    change = db.scalar(select(ProposedChange).filter_by(lesson_id=lesson.id, digest=digest))
    if change is None:
        _check_room(db, lesson.repo_id)
        change = ProposedChange(repo_id=lesson.repo_id, lesson_id=lesson.id, digest=digest, count=0)
        change.action, change.fields, change.reason = action, fields, reason
        change.author, change.created_at = author, db.now
        db.add(change)
    change.count += 1
    if change.state != "rejected":  # an accepted change may have been undone since
        change.state = "pending"
    db.flush()
    label = change_label(change)
    outcome = "A maintainer has rejected it before" if change.state == "rejected" else "A maintainer decides"
    message = f"Proposed as {label}. {outcome}, and {lesson.label} stays as it is for now."
    return ProposalReceipt(label, lesson.label, change.count, message)


def _receipt(db: Db, lesson: Lesson, source: Source) -> ProposalReceipt:
    sources = db.scalars(select(Source.id).where(Source.lesson_id == lesson.id)).all()
    return ProposalReceipt(lesson.label, lesson.label, len(sources), _standing(lesson, source, len(sources)))


def _standing(lesson: Lesson, source: Source, count: int) -> str:
    if count > 1:
        return f"This repeats {lesson.label}, which is {lesson.state} and has now come up {count} times."
    if lesson.trusted or lesson.state != "quarantined":
        return f"This was proposed before as {lesson.label}, which is {lesson.state}."
    merge = f" and {source.branch} merges" if source.branch else ""
    return f"Proposed as {lesson.label}. It is quarantined until a maintainer accepts it{merge}."


def _check_room(db: Db, repo_id: int) -> None:
    if count_pending(db, repo_id) >= MOST_PENDING:
        raise Conflict(f"{MOST_PENDING:,} proposals are waiting. A maintainer must decide on some first.")


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
