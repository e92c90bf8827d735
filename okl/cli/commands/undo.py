from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, change: int | None = None, json: JsonOption = False) -> None:
    """Take back a change to a lesson.

    Parameters
    ----------
    change
        Its number in `okl show --history`. By default, the latest.
    """
    change_lesson(lesson, "undo", {"change": change}, json)
