"""Create sources and tie them to lessons. The caller has locked the repository."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select

from okl.platform.store.session import Db
from okl.records.lessons.evidence import signals_on
from okl.records.lessons.history import Cause
from okl.records.lessons.refresh import refresh_lesson, refresh_soon
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo

_ENDORSEMENTS = ("endorse", "thumb_up", "approve", "accept")
_KEYED = select(Source).where(
    Source.repo_id == bindparam("repo"), Source.kind == bindparam("kind"), Source.key.in_(bindparam("keys"))
)


def find_sources(db: Db, repo: Repo, kind: str, keys: Iterable[object]) -> dict[str, Source]:
    """A thread's key is GitHub's id of its first comment."""
    found = db.scalars(_KEYED, {"repo": repo.id, "kind": kind, "keys": [str(key) for key in keys]})
    return {source.key: source for source in found}


def find_source(db: Db, repo: Repo, kind: str, key: object) -> Source | None:
    return find_sources(db, repo, kind, [key]).get(str(key))


def new_source(db: Db, repo: Repo, kind: str, key: object) -> Source:
    """It has no id and no defaults until the next flush, which can then store it whole."""
    db.add(source := Source(repo_id=repo.id, kind=kind, key=str(key), created_at=db.now, revised_at=db.now))
    return source


def source_keyed(db: Db, repo: Repo, kind: str, key: object) -> Source:
    """Set its columns, then call `learn_from` to match it, or `attach` to choose its lesson yourself."""
    source = find_source(db, repo, kind, key) or new_source(db, repo, kind, key)
    db.flush()
    return source


def weigh_source(db: Db, source: Source) -> None:
    signals = signals_on(db, source)
    endorsed = any(kind in _ENDORSEMENTS and at >= source.revised_at for kind, at, _ in signals)
    decided = [
        {"accept": "keep", "reject": "skip"}[kind] for kind, _, _ in signals if kind in ("accept", "reject")
    ]
    source.trusted = source.vouched or endorsed
    source.verdict = "skip" if source.wording is None else decided[-1] if decided else source.chosen


def source_changed(db: Db, source: Source, cause: Cause | None = None) -> None:
    """Call after changing a source in a way that leaves it with its lesson."""
    weigh_source(db, source)
    if source.lesson_id:
        refresh_lesson(db, db.get_one(Lesson, source.lesson_id), cause)


def new_lesson(db: Db, repo_id: int, origin: str) -> Lesson:
    """Blank until its first refresh."""
    db.add(
        lesson := Lesson(
            repo_id=repo_id, origin=origin, created_at=db.now, updated_at=db.now, active_at=db.now
        )
    )
    db.flush()
    return lesson


def attach(db: Db, source: Source, lesson: Lesson | None) -> None:
    """Move a source to a lesson, or away from any, and refresh both lessons."""
    left = source.lesson_id
    source.lesson_id = lesson.id if lesson else None
    if lesson:
        weigh_source(db, source)
    if left and left != source.lesson_id:
        refresh_lesson(db, db.get_one(Lesson, left))
    if lesson:
        refresh_soon(db, lesson)
