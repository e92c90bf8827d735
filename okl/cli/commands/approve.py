from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, json: JsonOption = False) -> None:
    """Make a lesson active once its pull request has merged, whoever raised it."""
    change_lesson(lesson, "approve", {}, json)
