"""A lesson as the API, the CLI and the dashboard show it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import select

from okl.base.times import moment
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.validation import revision_of
from okl.engine.lessons.values import LIVE, Example, Quotation
from okl.platform.store.session import Db, chunks
from okl.records.lessons.evidence import ON_ITS_PULL, pull_state
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull, Resolution


class SourceView(Struct, kw_only=True):
    id: int
    kind: str
    pr: int | None
    comment_id: int | None
    url: str
    branch: str | None
    author: str
    pull: str
    trusted: bool
    withdrawn: bool
    applied: bool
    resolved: bool
    created_at: datetime


class LessonView(Struct, kw_only=True):
    id: str
    repo: str
    state: str
    reason: str
    title: str
    body: str
    kind: str
    severity: str
    paths: list[str]
    language: str | None
    example: Example | None
    # Of the words above. Approving with it fails if they have changed since.
    revision: str
    origin: str
    confidence: float
    seen: int
    trusted: bool
    released: bool
    shared: bool
    retirement: str | None
    replaced_by: str | None
    # What the repository's files say of it, and the line that shows it.
    checked: str = ""
    checked_by: Quotation | None = None
    sources: list[SourceView]
    created_at: datetime
    updated_at: datetime


SOURCE_COLUMNS = (
    *(getattr(Source, name) for name in SourceView.__struct_fields__ if name not in ("pull", "resolved")),
    select(Resolution.resolved)
    .where(Resolution.repo_id == Source.repo_id, Resolution.thread_id == Source.comment_id)
    .scalar_subquery()
    .label("resolved"),
    Pull.state.label("pull"),
)


def view_of(db: Db, lesson: Lesson) -> LessonView:
    return views_of(db, [lesson])[0]


def views_of(db: Db, lessons: Sequence[Lesson]) -> list[LessonView]:
    sources: defaultdict[int | None, list[SourceView]] = defaultdict(list)
    for some in chunks(lessons):
        for row in db.execute(
            select(Source.lesson_id, *SOURCE_COLUMNS)
            .outerjoin(Pull, ON_ITS_PULL)
            .where(Source.lesson_id.in_([lesson.id for lesson in some]), Source.kind != "record")
            .order_by(Source.created_at, Source.id)
        ):
            sources[row.lesson_id].append(source_view(row))
    names = {repo_id: db.get_one(Repo, repo_id).name for repo_id in {lesson.repo_id for lesson in lessons}}
    return [_view(lesson, names[lesson.repo_id], sources[lesson.id]) for lesson in lessons]


def source_view(row: Any) -> SourceView:
    """From a row that has SOURCE_COLUMNS."""
    fields = {name: getattr(row, name) for name in SourceView.__struct_fields__}
    fields.update(
        pull=pull_state(row, row.pull), resolved=bool(row.resolved), created_at=moment(row.created_at)
    )
    return SourceView(**fields)


def _view(lesson: Lesson, repo: str, sources: list[SourceView]) -> LessonView:
    """A field that is not worked out here is the lesson's own."""
    draft = lesson.draft
    derived: dict[str, Any] = {
        "id": lesson.label,
        "repo": repo,
        "example": draft.example,
        "revision": revision_of(draft),
        "confidence": round(lesson.confidence, 3),
        "shared": lesson.shared_with is not None,
        "replaced_by": lesson_label(lesson.replaced_by) if lesson.replaced_by else None,
        "sources": [source for source in sources if not (source.withdrawn and lesson.state in LIVE)],
        "created_at": moment(lesson.created_at),
        "updated_at": moment(lesson.updated_at),
    }
    own = {name: getattr(lesson, name) for name in LessonView.__struct_fields__ if name not in derived}
    return LessonView(**own, **derived)
