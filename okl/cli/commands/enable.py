from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, json: JsonOption = False) -> None:
    """Bring back a disabled or retired lesson."""
    change_lesson(lesson, "enable", {}, json)
