from okl.cli.lessons import lesson_pages
from okl.cli.output import print_json, say
from okl.cli.rendering import print_lessons
from okl.engine.lessons.vocabulary import Kind, State
from okl.local.client.config import Config
from okl.local.client.http import Client


def command(
    *,
    state: list[State] | None = None,
    kind: Kind | None = None,
    pr: int | None = None,
    waiting: bool = False,
    limit: int = 50,
    repo: str | None = None,
    json: bool = False,
) -> None:
    """List lessons, newest first.

    Parameters
    ----------
    state
        Only in this state. May be repeated.
    kind
        Only of this kind.
    pr
        Only those with a source on this pull request.
    waiting
        Only those that wait for a trusted person.
    limit
        At most this many, or 0 for all.
    repo
        owner/name. By default, this checkout's.
    json
        Print JSON, for programs.
    """
    page = lesson_pages(Client(Config(repo=repo)), limit, state=state, kind=kind, pr=pr, waiting=waiting)
    items = page["items"]
    if json:
        print_json(page)
    elif items:
        print_lessons(items)
        if page["next_cursor"]:
            say("There are more: --limit 0 lists all.", "dim")
    else:
        say(page["notice"] or "No lesson matches.")
