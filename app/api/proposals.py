"""Agents propose lessons and changes. Maintainers accept or reject them."""

from typing import Annotated

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from msgspec import Meta, Struct

from app.request import OklRequest
from app.request_types import RepoRequest
from okl.base.errors import Forbidden, NotFound
from okl.engine.lessons.validation import checked_draft
from okl.engine.lessons.values import Draft, Retirement
from okl.engine.threads.matching import point_of
from okl.learn.proposals import review, submit
from okl.learn.proposals.review import Proposal
from okl.learn.proposals.submit import ProposalReceipt
from okl.platform.store.session import Db
from okl.records.access.principal import require_lesson, require_repo
from okl.records.lessons.curation import LessonEdit
from okl.records.lessons.tables import Lesson
from okl.records.lessons.views import LessonView

Why = Annotated[str, Meta(max_length=2000)]


class ProposedLesson(RepoRequest):
    lesson: Draft
    branch: Annotated[str, Meta(max_length=300)] | None = None


class Repeat(RepoRequest):
    lesson_id: str
    occasion: Annotated[str, Meta(min_length=1, max_length=100, description="Any name. Each counts once.")]
    was_briefed: bool = False


class ProposedUpdate(Struct):
    lesson_id: str
    changes: LessonEdit
    reason: Why


class ProposedRetirement(Struct):
    lesson_id: str
    kind: Retirement
    reason: Why
    by: str | None = None


class Acceptance(Struct):
    now: bool = False


class Proposals(Struct):
    items: list[Proposal]
    total: int


@post("/proposals/record", sync_to_thread=True)
def propose_lesson(request: OklRequest, data: JSONBody[ProposedLesson]) -> ProposalReceipt:
    """Propose a lesson. It is quarantined until its branch merges and a maintainer accepts it."""
    request.user.require("agent")
    draft = checked_draft(data.lesson)
    point = point_of(draft)
    with request.service.write() as db:
        repo = require_repo(db, request.user, data.repo, "agent")
        return submit.propose_lesson(db, repo, draft, point, request.user.name, data.branch)


@post("/proposals/repeat", sync_to_thread=True)
def count_repeat(request: OklRequest, data: JSONBody[Repeat]) -> ProposalReceipt:
    """Count that a person had to tell an agent what a lesson says. The lesson is not promoted by it."""
    with request.service.write() as db:
        repo = require_repo(db, request.user, data.repo, "agent")
        if (lesson := require_lesson(db, request.user, data.lesson_id, "agent")).repo_id != repo.id:
            raise NotFound(f"{repo.name} has no lesson {lesson.label}.")
        return submit.count_repeat(db, repo, lesson, data.occasion, data.was_briefed, request.user.name)


@post("/proposals/update", sync_to_thread=True)
def propose_update(request: OklRequest, data: JSONBody[ProposedUpdate]) -> ProposalReceipt:
    """Propose new wording or scope for a lesson."""
    with request.service.write() as db:
        lesson = _own_lesson(db, request, data.lesson_id)
        return submit.propose_update(db, lesson, data.changes, data.reason, request.user.name)


@post("/proposals/retire", sync_to_thread=True)
def propose_retirement(request: OklRequest, data: JSONBody[ProposedRetirement]) -> ProposalReceipt:
    """Propose to retire a lesson as wrong, replaced or obsolete."""
    with request.service.write() as db:
        lesson = _own_lesson(db, request, data.lesson_id)
        by = _own_lesson(db, request, data.by) if data.by else None
        return submit.propose_retirement(db, lesson, data.kind, by, data.reason, request.user.name)


@get("/proposals", sync_to_thread=True)
def list_pending(
    request: OklRequest, repo: FromQuery[str], limit: Annotated[int, QueryParameter(ge=1, le=1000)] = 100
) -> Proposals:
    """What waits for a maintainer, newest first."""
    with request.service.read() as db:
        repo_id = require_repo(db, request.user, repo, "maintainer").id
        return Proposals(review.pending_proposals(db, repo_id, limit), review.count_pending(db, repo_id))


@post("/proposals/{id:str}/accept", status_code=200, sync_to_thread=True)
def accept(request: OklRequest, id: FromPath[str], data: JSONBody[Acceptance]) -> LessonView:
    """`now` releases a new lesson whose branch has no pull request to wait for."""
    with request.service.write() as db:
        return review.accept(db, request.user, id, data.now)


@post("/proposals/{id:str}/reject", status_code=200, sync_to_thread=True)
def reject(request: OklRequest, id: FromPath[str]) -> LessonView:
    """Turn a proposal down. Its repeats are counted, and not asked about again."""
    with request.service.write() as db:
        return review.reject(db, request.user, id)


def _own_lesson(db: Db, request: OklRequest, lesson_id: str) -> Lesson:
    lesson = require_lesson(db, request.user, lesson_id, "agent")
    if not request.user.reaches(lesson.repo_id):
        raise Forbidden(f"{lesson.label} is shared from another repository. Report an outcome instead.")
    return lesson
