from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, reason: str = "", json: JsonOption = False) -> None:
    """Stop briefing a lesson.

    Parameters
    ----------
    reason
        Why, for its history.
    """
    change_lesson(lesson, "disable", {"reason": reason}, json)
