"""Near misses: threads that the chooser almost kept, for a maintainer to accept or reject."""

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select

from okl.base.errors import Conflict, NotFound
from okl.engine.lessons.validation import require_revision, revision_of
from okl.engine.lessons.values import Draft
from okl.learn.threads.placement import place
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, Role
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.listing import cursor_number
from okl.records.lessons.signals import remove_signals, set_signal
from okl.records.lessons.tables import Lesson, Source
from okl.records.lessons.views import SOURCE_COLUMNS, SourceView, source_view
from okl.records.repos.registry import lock_repo
from okl.records.reviews.tables import Pull


class UnsureThread(Struct):
    source: SourceView
    draft: Draft
    confidence: float
    revision: str


class UnsurePage(Struct):
    items: list[UnsureThread]
    next_cursor: str | None


def list_unsure(db: Db, repo_id: int, cursor: str | None = None, limit: int = 50) -> UnsurePage:
    """Newest first."""
    unsure = select(Source, *SOURCE_COLUMNS).join(Pull, ON_ITS_PULL).where(*_unsure(repo_id))
    unsure = unsure.where(Source.id < cursor_number(cursor)) if cursor else unsure
    rows = db.execute(unsure.order_by(Source.id.desc()).limit(limit + 1)).all()
    items = [
        UnsureThread(source_view(row), row[0].draft, round(row[0].confidence, 3), revision_of(row[0].draft))
        for row in rows[:limit]
    ]
    return UnsurePage(items, str(items[-1].source.id) if len(rows) > limit else None)


def count_unsure(db: Db, repo_id: int) -> int:
    return (
        db.scalar(select(func.count()).select_from(Source).join(Pull, ON_ITS_PULL).where(*_unsure(repo_id)))
        or 0
    )


def require_source(db: Db, principal: Principal, source_id: int, role: Role = "maintainer") -> Source:
    """Its repository is locked, in a writing session."""
    principal.require(role)
    source = db.get(Source, source_id)
    if source is None or not principal.reaches(source.repo_id) or source.kind == "record":
        raise NotFound(f"There is no thread {source_id}.")
    if db.writing:
        lock_repo(db, source.repo_id)
        db.refresh(source)
    return source


def accept(db: Db, source: Source, actor: str, revision: str | None = None) -> Lesson:
    """Keep the thread and endorse it. Its lesson still waits for the merge."""
    if (draft := source.draft) is None:
        raise Conflict("That thread has no words to make a lesson of.")
    require_revision(draft, revision)
    set_signal(db, source, _key(source), "accept", actor, at=source.revised_at)
    place(db, source)
    return db.get_one(Lesson, source.lesson_id)


def reject(db: Db, source: Source, actor: str) -> None:
    set_signal(db, source, _key(source), "reject", actor)


def reopen(db: Db, source: Source) -> None:
    """Undo `accept` or `reject`."""
    remove_signals(db, source.repo_id, [_key(source)])
    if source.lesson_id and db.get_one(Lesson, source.lesson_id).void:
        source.lesson_id = None


def _key(source: Source) -> str:
    return f"accept:{source.id}"


def _unsure(repo_id: int) -> tuple[ColumnElement[bool], ...]:
    void = select(Lesson.id).where(Lesson.id == Source.lesson_id, Lesson.void).exists()
    undecided = Source.lesson_id.is_(None) | void
    return (
        Source.repo_id == repo_id,
        Source.verdict == "unsure",
        Source.kind != "ci",
        Source.worded_by == "",  # a point that the reader called minor only waits for a repeat
        undecided,
        ~Source.withdrawn,
        Pull.state != "closed",
    )
