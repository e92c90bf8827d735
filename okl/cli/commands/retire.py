from typing import Annotated

from cyclopts import Parameter

from okl.base.errors import Invalid
from okl.cli.options import JsonOption, LessonArgument, change_lesson
from okl.engine.lessons.values import Retirement


def command(
    lesson: LessonArgument,
    /,
    *,
    reason: str,
    kind: Annotated[Retirement | None, Parameter(name="--as")] = None,
    by: str | None = None,
    json: JsonOption = False,
) -> None:
    """Retire a lesson as wrong, replaced or obsolete.

    Parameters
    ----------
    reason
        Why.
    kind
        A wrong lesson is briefed as a thing to avoid, a replaced one only through its successor.
    by
        The lesson that replaces it.
    """
    if kind is None and by is None:
        raise Invalid("Say how: --as wrong, --as obsolete, or --by the lesson that replaces it.")
    change_lesson(lesson, "retire", {"kind": kind or "replaced", "reason": reason, "by": by}, json)
