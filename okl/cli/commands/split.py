from okl.cli.options import JsonOption, LessonArgument, change_lesson


def command(lesson: LessonArgument, /, *, source: list[int], json: JsonOption = False) -> None:
    """Make a new lesson from some of a lesson's sources.

    Parameters
    ----------
    source
        A source's number, as `okl show` gives it. May be repeated.
    """
    change_lesson(lesson, "split", {"sources": source}, json)
