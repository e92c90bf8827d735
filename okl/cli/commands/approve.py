from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, json: JsonOption = False) -> None:
    """Make a lesson active, once its pull request has merged. This also endorses a stranger's words."""
    change_lesson(lesson, "approve", {}, json)
