from okl.base.errors import Invalid
from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import print_json, say
from okl.cli.rendering import print_lessons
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
    found = client.get("/search", repo=client.config.repo, q=text, state=state, limit=limit)
    if json:
        print_json(found)
    elif found["items"]:
        print_lessons(found["items"])
    else:
        say(found["notice"] or "No lesson matches.")
