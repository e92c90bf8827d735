"""Lessons that the repository's own files contradict."""

from sqlalchemy import ColumnElement, Select, exists, select

from okl.engine.lessons.policy import OUTDATED
from okl.engine.lessons.values import LIVE
from okl.records.lessons.tables import Lesson, Signal

IS_SET_ASIDE: ColumnElement[bool] = (Lesson.state == "disabled") & Lesson.reason.startswith(OUTDATED)


def outdated_lessons(repo_id: int) -> Select[Lesson]:
    """Those set aside or flagged, until a maintainer has answered this very evidence."""
    answered = exists().where(
        Signal.lesson_id == Lesson.id, Signal.kind == "enable", Signal.value == Lesson.checked_text
    )
    return select(Lesson).where(
        Lesson.repo_id == repo_id,
        Lesson.checked == "outdated",
        Lesson.state.in_(LIVE) | IS_SET_ASIDE,
        ~Lesson.void,
        ~answered,
    )
