"""Dropped lessons at which a maintainer should look again."""

from sqlalchemy import Select, exists, func, select

from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.records.reviews.tables import Pull

CALLED_WRONG = "It was reported as wrong."


def worth_another_look(repo_id: int) -> Select[Lesson]:
    """A reviewer has made its point again since it was dropped, or it was only reported as wrong."""
    on_its_sources = select(Source.id).where(Source.lesson_id == Lesson.id).correlate(Lesson)
    drops = Signal.kind.in_(("disable", "retire")) & (
        (Signal.lesson_id == Lesson.id) | Signal.source_id.in_(on_its_sources)
    )
    dropped_at = select(func.max(Signal.at)).where(drops).correlate(Lesson).scalar_subquery()
    raised_again = (
        select(Source.id)
        .join(Pull, ON_ITS_PULL)
        .where(Source.lesson_id == Lesson.id, Source.trusted, ~Source.withdrawn, Pull.state == "merged")
        .where(Source.created_at > dropped_at)
        .correlate(Lesson)
    )
    reported = exists().where(
        Signal.lesson_id == Lesson.id, Signal.at == dropped_at, Signal.note.startswith(CALLED_WRONG)
    )
    return select(Lesson).where(
        Lesson.repo_id == repo_id, Lesson.state.in_(("disabled", "retired")), raised_again.exists() | reported
    )
