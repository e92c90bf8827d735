"""The lessons against which a change is reviewed."""

from sqlalchemy import select

from okl.engine.lessons.values import LIVE
from okl.engine.review.values import LONGEST_REASON, ReviewRule
from okl.platform.store.session import Db
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.serve.briefing.entries import shared_with

_MOST_RULES = 2000


def review_rules(db: Db, repo: Repo) -> list[ReviewRule]:
    """What people recorded, then the most repeated. A shared lesson says nothing of where it came from."""
    own = (Lesson.repo_id == repo.id) & Lesson.state.in_(LIVE) & ~Lesson.void
    rows = db.execute(
        select(Lesson, Source.url)
        .outerjoin(Source, Source.id == Lesson.lead_source_id)
        .where(own | shared_with(repo), Lesson.trusted, Lesson.released, Lesson.kind != "ci")
        .order_by(Lesson.recorded_by.is_(None), Lesson.seen.desc(), Lesson.title, Lesson.id)
        .limit(_MOST_RULES)
    )
    return [
        ReviewRule(
            id=lesson.label,
            title=lesson.title,
            reason=lesson.body[:LONGEST_REASON] if lesson.body != lesson.title else "",
            paths=tuple(lesson.paths),
            language=lesson.language,
            url=(url or None) if lesson.repo_id == repo.id else None,
        )
        for lesson, url in rows
    ]
