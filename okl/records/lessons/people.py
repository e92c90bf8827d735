"""What people have decided about a lesson. Learning overrules none of it."""

from sqlalchemy import ColumnElement, Text, bindparam, cast, exists, select
from sqlalchemy.orm import aliased

from okl.platform.store.session import Db
from okl.records.lessons.evidence import ACTIONS, ON_ITS_PULL, signals_of, signals_on
from okl.records.lessons.history import OKL
from okl.records.lessons.tables import Lesson, Signal, Source
from okl.records.reviews.tables import Pull

_ITS = aliased(Source)
_BY_A_PERSON = Signal.kind.in_(ACTIONS) & (Signal.person != OKL)
_IS_REGROUPED = exists().where(_ITS.lesson_id == Lesson.id, _ITS.pinned, _ITS.kind != "record")
# A person recorded, edited, shared, approved or dropped it.
IS_DECIDED: ColumnElement[bool] = (
    Lesson.recorded_by.is_not(None)
    | Lesson.shared_with.is_not(None)
    | (cast(Lesson.edited, Text) != "[]")
    | exists().where(Signal.lesson_id == Lesson.id, _BY_A_PERSON)
    | exists().where(_ITS.lesson_id == Lesson.id, Signal.source_id == _ITS.id, _BY_A_PERSON)
)
_APPROVAL = Signal.kind == "approve"
_ITS_THREADS = (
    select(Source.id).join(Pull, ON_ITS_PULL).where(Source.lesson_id == Lesson.id).correlate(Lesson)
)
# A person recorded or approved it. An approval in a thread that has not merged does not count yet.
IS_APPROVED: ColumnElement[bool] = Lesson.recorded_by.is_not(None) | (
    (Lesson.state == "active")
    & (
        exists().where(_APPROVAL, Signal.lesson_id == Lesson.id)
        | _ITS_THREADS.join(Signal, Signal.source_id == Source.id)
        .where(_APPROVAL, Pull.state == "merged")
        .exists()
    )
)
_DECIDED = select(Lesson.id).where(Lesson.id == bindparam("lesson"), IS_DECIDED | _IS_REGROUPED)


def is_decided(db: Db, lesson: Lesson) -> bool:
    return db.scalar(_DECIDED, {"lesson": lesson.id}) is not None


def is_regrouped(db: Db, lesson: Lesson) -> bool:
    """A person merged or split it, or undid a merge."""
    return db.scalar(select(Lesson.id).where(Lesson.id == lesson.id, _IS_REGROUPED)) is not None


def is_spoken_for(db: Db, source: Source) -> bool:
    """A person placed this thread, or said something of it."""
    return source.pinned or any(person for _, _, person in signals_on(db, source))


def has_action(db: Db, source: Source) -> bool:
    """A maintainer approved or dropped this thread, which would do the same to any lesson that it joined."""
    return any(kind in ACTIONS and person != OKL for kind, _, person in signals_on(db, source))


def has_approved_words(db: Db, lesson: Lesson) -> bool:
    return any(signal.kind == "approve" for signal in signals_of(db, lesson))
