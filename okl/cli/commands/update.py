from okl.cli.lessons import lesson_route
from okl.cli.options import JsonOption, LessonArgument, connect
from okl.cli.rendering import print_outcome
from okl.cli.wording_options import WordingOptions


def command(
    lesson: LessonArgument,
    /,
    *,
    title: str | None = None,
    wording: WordingOptions | None = None,
    json: JsonOption = False,
) -> None:
    """Reword a lesson or change its scope. Learning never overwrites your edit.

    Parameters
    ----------
    title
        What to do, in one line.
    """
    client, route = connect(), lesson_route(lesson)
    fields = (wording or WordingOptions()).given(client.get(route)["example"])
    print_outcome(client.call("PATCH", route, fields if title is None else fields | {"title": title}), json)
