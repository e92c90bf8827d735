"""Relations between lessons: those that people state, and those that matching suspects."""

from typing import Literal

from sqlalchemy import ColumnElement, Select, or_, select, update
from sqlalchemy.orm import aliased

from okl.base.errors import Invalid, NotFound
from okl.platform.store.session import Db, count_rows
from okl.records.lessons.tables import Lesson, Link

# "elsewhere" ties the same lesson in two repositories, and only admins see it.
LinkKind = Literal["related", "conflict", "similar", "elsewhere"]
_IN_PLAY = ("quarantined", "candidate", "active")


def suspect(db: Db, one: int, other: int, kind: LinkKind) -> None:
    """A pair that a person has dismissed stays dismissed."""
    pair = {"lesson_id": max(one, other), "other_id": min(one, other), "kind": kind}
    with db.reading_only(Link):
        db.insert_missing(Link, [pair])


def link(db: Db, one: Lesson, other: Lesson, kind: Literal["related", "conflict"] = "related") -> None:
    if one.id == other.id or one.repo_id != other.repo_id:
        raise Invalid("A link takes two different lessons of one repository.")
    suspect(db, one.id, other.id, kind)
    set_dismissed(db, one, other, kind, dismissed=False)


def set_dismissed(db: Db, one: Lesson, other: Lesson, kind: LinkKind | None, dismissed: bool = True) -> None:
    """Without a kind, this covers every link between the two."""
    links = update(Link).where(
        Link.lesson_id == max(one.id, other.id), Link.other_id == min(one.id, other.id)
    )
    links = links.where(Link.kind == kind) if kind else links
    if not db.connection().execute(links.values(dismissed=dismissed)).rowcount:
        raise NotFound(f"{one.label} and {other.label} are not linked.")


def is_dismissed(db: Db, one: Lesson, other: Lesson, kind: LinkKind) -> bool:
    link = db.get(Link, (max(one.id, other.id), min(one.id, other.id), kind))
    return link is not None and link.dismissed


def links_of(db: Db, lesson: Lesson) -> list[tuple[str, Lesson]]:
    either = or_(Link.lesson_id == lesson.id, Link.other_id == lesson.id)
    rows = db.execute(
        select(Link.kind, Lesson)
        .join(Lesson, Lesson.id == Link.lesson_id + Link.other_id - lesson.id)
        .where(either, ~Link.dismissed, Lesson.repo_id == lesson.repo_id, ~Lesson.void)
        .order_by(Lesson.id)
    )
    return [(kind, other) for kind, other in rows]


def open_pairs(db: Db, repo_id: int, kind: LinkKind, limit: int = 100) -> list[tuple[Lesson, Lesson]]:
    """Pairs that still need a decision, newest first."""
    return [(a, b) for a, b in db.execute(_open(repo_id, kind).order_by(Link.lesson_id.desc()).limit(limit))]


def count_open_pairs(db: Db, repo_id: int, kind: LinkKind) -> int:
    return count_rows(db, _open(repo_id, kind))


def is_in_open_pair(repo_id: int, kind: LinkKind) -> ColumnElement[bool]:
    pairs = _open(repo_id, kind).correlate(None)
    return or_(*(Lesson.id.in_(pairs.with_only_columns(side)) for side in (Link.lesson_id, Link.other_id)))


def _open(repo_id: int, kind: LinkKind) -> Select[Lesson, Lesson]:
    other = aliased(Lesson)
    pairs = (
        select(Lesson, other)
        .select_from(Link)
        .join(Lesson, Lesson.id == Link.lesson_id)
        .join(other, other.id == Link.other_id)
        .where(Link.kind == kind, ~Link.dismissed, Lesson.state.in_(_IN_PLAY), other.state.in_(_IN_PLAY))
    )
    if kind == "elsewhere":
        unshared = Lesson.shared_with.is_(None) & other.shared_with.is_(None)
        return pairs.where(unshared, or_(Lesson.repo_id == repo_id, other.repo_id == repo_id))
    return pairs.where(Lesson.repo_id == repo_id)
