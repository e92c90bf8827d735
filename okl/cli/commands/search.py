from functools import partial

from okl.base.errors import Invalid
from okl.cli.lessons import page_or_rulebook
from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import print_json
from okl.cli.rendering import print_page
from okl.engine.lessons.values import State


def command(
    *words: str,
    state: list[State] | None = None,
    limit: int = 20,
    repo: RepoOption = None,
    json: JsonOption = False,
) -> None:
    """Find lessons by their words, code or files.

    Parameters
    ----------
    words
        What to look for.
    state
        Only in this state. May be repeated.
    limit
        At most this many, up to 100.
    """
    if not (text := " ".join(words).strip()):
        raise Invalid("Say what to look for, as in `okl search naive datetime`.")
    client = connect(repo)
    fetch = partial(client.get, "/search", repo=client.config.repo, q=text, state=state, limit=limit)
    if json:
        print_json(fetch())
    else:
        print_page(page_or_rulebook(client.config, fetch, limit, text, state=state))
