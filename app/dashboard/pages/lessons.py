"""Find lessons, and show one."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import select

from app.dashboard.replies import Reply, page
from app.dashboard.request import REPO, PageRequest, get
from okl.base.fields import pull_number_in
from okl.engine.lessons.values import Kind, State
from okl.platform.store.session import Db
from okl.records.detectors.changes import find_detector
from okl.records.detectors.views import detector_view
from okl.records.lessons.listing import (
    LessonFilter,
    LessonPage,
    conditions,
    cursor_number,
    list_lessons,
    state_counts,
)
from okl.records.lessons.people import IS_APPROVED
from okl.records.lessons.tables import Lesson
from okl.records.lessons.views import SourceView
from okl.records.proofs.queries import proof_view
from okl.records.repos.tables import Repo
from okl.serve.briefing.entries import shared_with
from okl.serve.briefing.search import MOST_FOUND, search
from okl.serve.briefing.tables import Showing
from okl.serve.lessons.comments import remarks_of
from okl.serve.lessons.detail import LessonDetail, detail_of

PAGE_SIZE = 30


class LessonQuery(Struct):
    q: str = ""
    state: State | None = None
    kind: Kind | None = None
    pr: str = ""
    cursor: str | None = None


@get(f"{REPO}/lessons")
def listing(request: PageRequest) -> Reply:
    asked = request.read(LessonQuery)
    pr = pull_number_in(asked.pr)
    only = LessonFilter(states=[asked.state] if asked.state else (), kind=asked.kind, pr=pr)
    with request.service.read() as db:
        repo = request.repo(db)
        if asked.pr and pr is None:
            found = LessonPage([], None, "Name a pull request by its number or its address.")
        elif asked.q:
            found = _search(db, repo, asked, only)
        else:
            found = list_lessons(db, repo.id, only, asked.cursor, PAGE_SIZE)
        return page(request, "lessons", repo, asked=asked, found=found, states=state_counts(db, repo.id))


@get("/lessons/{id:str}")
def show(request: PageRequest) -> Reply:
    with request.service.read() as db:
        lesson = request.lesson(db)
        detail = detail_of(db, request.visitor.reading, lesson)
        if not request.visitor.reading.reaches(lesson.repo_id):
            return page(request, "shared_lesson", lesson=detail)
        showing = db.get(Showing, (lesson.repo_id, lesson.id))
        return page(
            request,
            "lesson",
            db.get_one(Repo, lesson.repo_id),
            lesson=detail,
            sources=_by_pull(detail)[::-1],
            remarks=remarks_of(db, lesson.repo_id, detail.sources),
            timeline=_timeline(detail),
            showing=showing,
            approved=db.scalar(select(IS_APPROVED).where(Lesson.id == lesson.id)),
            detector=detector_view(db, lesson) if find_detector(db, lesson) else None,
            proof=proof_view(db, lesson.repo_id, lesson),
        )


def _search(db: Db, repo: Repo, asked: LessonQuery, only: LessonFilter) -> LessonPage:
    """The best matches among those that pass the filters. Here the cursor counts results."""
    among = None
    if only.kind or only.pr is not None:
        among = set(db.scalars(select(Lesson.id).where(*conditions(repo.id, only))))
        if only.pr is None:
            among.update(db.scalars(select(Lesson.id).where(shared_with(repo), Lesson.kind == only.kind)))
    best = search(db, repo, asked.q, states=only.states, limit=MOST_FOUND, among=among)
    end = cursor_number(asked.cursor or "0") + PAGE_SIZE
    notice = f"Only the {MOST_FOUND} best matches are listed." if len(best) == MOST_FOUND else None
    return LessonPage(list(best[end - PAGE_SIZE : end]), str(end) if len(best) > end else None, notice)


def _by_pull(lesson: LessonDetail) -> list[list[SourceView]]:
    """A reviewer may make one point on twenty lines of a pull request."""
    pulls: dict[int, list[SourceView]] = {}
    for source in lesson.sources:
        pulls.setdefault(source.pr or -source.id, []).append(source)
    return list(pulls.values())


def _timeline(lesson: LessonDetail) -> list[tuple[datetime, str, object]]:
    """Newest first. A maintainer's word shows once, as the change that it made."""
    words = {(change.at, change.actor) for change in lesson.history}
    events: list[tuple[datetime, str, object]] = [
        (each.created_at, "source", each) for each, *_ in _by_pull(lesson)
    ]
    events += [(each.at, "signal", each) for each in lesson.signals if (each.at, each.person) not in words]
    events += [(each.at, "change", each) for each in lesson.history]
    return sorted(events, key=lambda event: event[0])[::-1]
