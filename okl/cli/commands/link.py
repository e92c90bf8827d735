from urllib.parse import quote

from okl.cli.lessons import lesson_route
from okl.cli.options import LessonArgument, connect
from okl.cli.output import say


def command(
    lesson: LessonArgument, other: LessonArgument, /, *, conflict: bool = False, remove: bool = False
) -> None:
    """Mark two lessons as related.

    Parameters
    ----------
    conflict
        They give opposite advice.
    remove
        Remove their links, a suspected conflict or duplicate too.
    """
    route = lesson_route(lesson, "links")
    if remove:
        connect().call("DELETE", f"{route}/{quote(other, safe='')}")
    else:
        connect().post(route, {"other": other, "kind": "conflict" if conflict else "related"})
    say(f"{lesson} and {other} are {'no longer ' if remove else ''}linked.")
