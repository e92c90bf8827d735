from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, into: str, json: JsonOption = False) -> None:
    """Merge a lesson into another that makes the same point.

    Parameters
    ----------
    into
        The lesson that stays.
    """
    change_lesson(lesson, "merge", {"into": into}, json)
