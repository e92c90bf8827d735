"""Which lessons are checked."""

from collections import defaultdict

from sqlalchemy import select

from okl.engine.checkup.values import LONGEST_REMEDY, Claim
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
    sources = select(Source.id, Source.lesson_id, Source.wording, Source.fixed_code).join(Lesson)
    files, remedies = defaultdict(set), dict[int | None, str]()
    for source in db.execute(sources.where(its, Source.trusted, ~Source.withdrawn)):
        if example := (source.wording or {}).get("example"):
            files[source.lesson_id].add(example["path"])
            remedies[source.id] = (example.get("after") or source.fixed_code or "")[:LONGEST_REMEDY]
    return [
        Claim(
            id=lesson.id,
            title=lesson.title,
            body=lesson.body,
            paths=tuple(lesson.paths),
            language=lesson.language,
            files=tuple(sorted(filter(None, files[lesson.id]))),
            # From its source, since a stale example is no longer on the lesson.
            remedy="" if lesson.recorded_by else remedies.get(lesson.lead_source_id, ""),
            quoted=lesson.checked_by,
        )
        for lesson in db.scalars(select(Lesson).where(its).order_by(Lesson.id))
    ]
