from functools import partial

from okl.cli.lessons import lesson_pages, page_or_rulebook
from okl.cli.output import print_json
from okl.cli.rendering import print_page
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
    config = Config(repo=repo)
    fetch = partial(lesson_pages, Client(config), limit, state=state, kind=kind, pr=pr, waiting=waiting)
    if json:
        print_json(fetch())
    elif waiting or pr is not None:  # of which a rulebook knows nothing
        print_page(fetch())
    else:
        print_page(page_or_rulebook(config, fetch, limit, state=state, kind=kind and [kind]))
