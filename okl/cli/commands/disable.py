from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, reason: str = "", json: JsonOption = False) -> None:
    """Switch a lesson off.

    Parameters
    ----------
    reason
        Why, for its history.
    """
    change_lesson(lesson, "disable", {"reason": reason}, json)
