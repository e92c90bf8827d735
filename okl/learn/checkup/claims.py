"""Which lessons are checked."""

from collections import defaultdict

from sqlalchemy import select

from okl.engine.checkup.values import Claim
from okl.engine.lessons.values import LIVE
from okl.platform.store.session import Db
from okl.records.lessons.outdated import IS_SET_ASIDE
from okl.records.lessons.tables import Lesson, Source
from okl.records.reviews.tables import Pull

_MOST_MERGES = 200
IS_CHECKABLE = (Lesson.state.in_(LIVE) | IS_SET_ASIDE) & ~Lesson.void & (Lesson.kind != "ci")


def recent_merges(db: Db, repo_id: int) -> list[str]:
    merged = select(Pull.merge_sha).where(Pull.repo_id == repo_id, Pull.state == "merged")
    return list(filter(None, db.scalars(merged.order_by(Pull.number.desc()).limit(_MOST_MERGES))))


def claims_of(db: Db, repo_id: int) -> list[Claim]:
    its = (Lesson.repo_id == repo_id) & IS_CHECKABLE
    files = defaultdict(set)
    for lesson_id, wording in db.execute(
        select(Source.lesson_id, Source.wording).join(Lesson).where(its, Source.trusted, ~Source.withdrawn)
    ):
        if path := ((wording or {}).get("example") or {}).get("path"):
            files[lesson_id].add(path)
    return [
        Claim(
            id=lesson.id,
            title=lesson.title,
            body=lesson.body,
            paths=tuple(lesson.paths),
            language=lesson.language,
            files=tuple(sorted(files[lesson.id])),
            quoted=lesson.checked_by,
        )
        for lesson in db.scalars(select(Lesson).where(its).order_by(Lesson.id))
    ]
