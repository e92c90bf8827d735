"""The lessons against which a change is reviewed."""

from sqlalchemy import select

from okl.engine.review.values import LONGEST_REASON, Precedent, ReviewRule, precedent
from okl.learn.reader.listing import merged_sources
from okl.platform.store.session import Db
from okl.records.lessons.listing import in_use
from okl.records.lessons.people import IS_APPROVED
from okl.records.lessons.readings import reading_of
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo
from okl.serve.briefing.entries import shared_with

_MOST_RULES, _MOST_PRECEDENTS = 2000, 3


def review_rules(db: Db, repo: Repo) -> list[ReviewRule]:
    """What people recorded, then the most repeated. A shared lesson says nothing of where it came from."""
    own = in_use(repo.id)
    if settings_of(repo).approved_only:
        own &= IS_APPROVED | Lesson.recorded_by.is_not(None)
    rows = db.execute(
        select(Lesson, Source.url)
        .outerjoin(Source, Source.id == Lesson.lead_source_id)
        .where(own | shared_with(repo), Lesson.trusted, Lesson.released, Lesson.kind != "ci")
        .order_by(Lesson.recorded_by.is_(None), Lesson.seen.desc(), Lesson.title, Lesson.id)
        .limit(_MOST_RULES)
    ).all()
    sources = merged_sources(db, [lesson for lesson, _ in rows if lesson.repo_id == repo.id])
    return [
        ReviewRule(
            id=lesson.label,
            title=lesson.title,
            reason=lesson.body[:LONGEST_REASON] if lesson.body != lesson.title else "",
            paths=tuple(lesson.paths),
            language=lesson.language,
            url=(url or None) if lesson.repo_id == repo.id else None,
            precedents=_precedents(lesson, sources[lesson.id]),
        )
        for lesson, url in rows
    ]


def _precedents(lesson: Lesson, sources: list[Source]) -> tuple[Precedent, ...]:
    """From the latest pull requests, one each."""
    latest = list({source.pr: source for source in sources}.values())[-_MOST_PRECEDENTS:]
    drafts = (reading.draft if (reading := reading_of(source)) else source.draft for source in latest)
    return tuple(
        precedent(draft.example, draft.title if draft.title != lesson.title else "")
        for draft in drafts
        if draft and draft.example
    )
