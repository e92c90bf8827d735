"""The lessons whose evidence waits for a reader."""

from sqlalchemy import Select, select

from okl.learn.checkup.claims import IS_CHECKABLE
from okl.learn.checkup.tables import Checkup
from okl.records.lessons.tables import Lesson


def unchecked_lessons() -> Select[Lesson]:
    return select(Lesson).join(Checkup).where(Checkup.evidence.is_not(None), IS_CHECKABLE)
