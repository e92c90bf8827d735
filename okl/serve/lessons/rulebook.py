"""A repository's lessons in use, one line each, the most repeated first."""

from msgspec import Struct
from sqlalchemy import select

from okl.engine.lessons.ids import lesson_label
from okl.platform.store.session import Db
from okl.records.lessons.listing import in_use
from okl.records.lessons.tables import Lesson


class Rule(Struct):
    id: str
    title: str
    state: str
    seen: int  # on how many merged pull requests it was raised
    paths: list[str]
    language: str | None
    checked: str  # what the repository's files say of it


def rulebook_of(db: Db, repo_id: int) -> list[Rule]:
    rows = db.execute(
        select(
            Lesson.id, Lesson.title, Lesson.state, Lesson.seen, Lesson.paths, Lesson.language, Lesson.checked
        )
        .where(in_use(repo_id))
        .order_by(Lesson.seen.desc(), Lesson.state, Lesson.id.desc())
    )
    return [Rule(lesson_label(row.id), *row[1:]) for row in rows]
