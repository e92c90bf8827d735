from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, stop: bool = False, json: JsonOption = False) -> None:
    """Share a lesson with every repository of its organisation. For admins.

    Parameters
    ----------
    stop
        Keep it to its own repository again.
    """
    change_lesson(lesson, "share", {"shared": not stop}, json)
