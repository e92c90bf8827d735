"""List what agents have proposed, and accept or reject it.

A proposed lesson goes by its own id (`L-42`), and a proposed change by one such as `P-7`.
"""

import re
from datetime import datetime
from typing import Any, Literal, cast

import msgspec
from msgspec import Struct
from sqlalchemy import Select, select

from okl.base.errors import Conflict, Invalid, NotFound
from okl.base.times import moment
from okl.engine.lessons.ids import lesson_label
from okl.learn.proposals.tables import ProposedChange
from okl.platform.store.session import Db, count_rows
from okl.records.access.principal import Principal, require_lesson
from okl.records.lessons import curation
from okl.records.lessons.listing import WAITING
from okl.records.lessons.tables import Lesson, Source
from okl.records.lessons.views import LessonView, view_of, views_of

Action = Literal["record", "update", "retire"]


class Proposal(Struct, kw_only=True):
    """`fields` holds an update's new values, or a retirement's `kind` and `by`."""

    id: str
    action: Action
    lesson: LessonView
    fields: dict[str, Any] = {}
    reason: str = ""
    author: str
    branch: str | None = None
    count: int
    created_at: datetime


def change_label(change: ProposedChange) -> str:
    return f"P-{change.id}"


def pending_proposals(db: Db, repo_id: int, limit: int = 100) -> list[Proposal]:
    """Newest first."""
    lessons = db.scalars(_new_lessons(repo_id).order_by(Lesson.id.desc()).limit(limit)).all()
    changes = db.scalars(_changes(repo_id).order_by(ProposedChange.id.desc()).limit(limit)).all()
    found = [_of_lesson(*pair) for pair in zip(lessons, views_of(db, lessons), strict=True)]
    found += [_of_change(db, change) for change in changes]
    return sorted(found, key=lambda proposal: proposal.created_at, reverse=True)[:limit]


def count_pending(db: Db, repo_id: int) -> int:
    queries = (_new_lessons(repo_id), _changes(repo_id))
    return sum(count_rows(db, each) for each in queries)


def accept(db: Db, principal: Principal, proposal_id: str, now: bool = False) -> LessonView:
    """`now` releases a new lesson whose branch has no pull request to wait for."""
    lesson, change = _find(db, principal, proposal_id)
    if change is None:
        if now:
            _leave_branch(db.get_one(Source, lesson.lead_source_id))
        curation.approve(db, lesson, principal.name)
    elif change.action == "update":
        cause = f"Accepted {change.author}'s proposal: {change.reason}"
        curation.edit(db, lesson, msgspec.convert(change.fields, curation.LessonEdit), principal.name, cause)
    else:
        successor = change.fields["by"] and require_lesson(db, principal, change.fields["by"], "maintainer")
        curation.retire(db, lesson, principal.name, change.fields["kind"], change.reason, successor)
    if change:
        change.state, change.decided_by = "accepted", principal.name
    return view_of(db, lesson)


def reject(db: Db, principal: Principal, proposal_id: str) -> LessonView:
    """Proposing the same again only adds to its count. It can still be accepted later."""
    lesson, change = _find(db, principal, proposal_id)
    if change:
        change.state, change.decided_by = "rejected", principal.name
    elif lesson.released:
        raise Conflict(f"{lesson.label} is in use. `okl disable {lesson.label}` stops that.")
    else:
        curation.disable(db, lesson, principal.name, "the proposal was rejected")
    return view_of(db, lesson)


def _find(db: Db, principal: Principal, proposal_id: str) -> tuple[Lesson, ProposedChange | None]:
    principal.require("maintainer")
    if (number := re.fullmatch(r"[Pp]-?([0-9]{1,15})", proposal_id.strip())) is None:
        lesson = require_lesson(db, principal, proposal_id, "maintainer")
        if not lesson.lead_source_id or db.get_one(Source, lesson.lead_source_id).kind != "proposal":
            raise Invalid(f"{lesson.label} is not an agent's proposal. `okl proposals` lists those.")
        return lesson, None
    change = db.get(ProposedChange, int(number[1]))
    if change is None or not principal.reaches(change.repo_id):
        raise NotFound(f"There is no proposal {proposal_id}.")
    lesson = require_lesson(db, principal, lesson_label(change.lesson_id), "maintainer")
    db.refresh(change)  # now that the repository is locked
    if change.state == "accepted":
        raise Conflict(f"{change.decided_by} has accepted it. `okl undo {lesson.label}` takes that back.")
    return lesson, change


def _leave_branch(source: Source) -> None:
    if source.pr is not None:
        raise Conflict(f"It belongs to pull request #{source.pr}, and is released when that merges.")
    source.branch = None


def _new_lessons(repo_id: int) -> Select[Lesson]:
    worded_by_an_agent = (Source.id == Lesson.lead_source_id) & (Source.kind == "proposal")
    return select(Lesson).join(Source, worded_by_an_agent).where(Lesson.repo_id == repo_id, WAITING)


def _changes(repo_id: int) -> Select[ProposedChange]:
    pending = select(ProposedChange).filter_by(repo_id=repo_id, state="pending")
    return pending.join(Lesson).where(Lesson.state != "retired")


def _of_lesson(lesson: Lesson, view: LessonView) -> Proposal:
    lead = next(source for source in view.sources if source.id == lesson.lead_source_id)
    return Proposal(
        id=view.id,
        action="record",
        lesson=view,
        author=lead.author,
        branch=lead.branch,
        count=len(view.sources),
        created_at=view.created_at,
    )


def _of_change(db: Db, change: ProposedChange) -> Proposal:
    return Proposal(
        id=change_label(change),
        action=cast(Action, change.action),
        lesson=view_of(db, db.get_one(Lesson, change.lesson_id)),
        fields=change.fields,
        reason=change.reason,
        author=change.author,
        count=change.count,
        created_at=moment(change.created_at),
    )
