from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.rendering import print_outcome
from okl.cli.wording_options import WordingOptions


def command(
    title: str,
    /,
    *,
    wording: WordingOptions | None = None,
    id: str | None = None,
    repo: RepoOption = None,
    json: JsonOption = False,
) -> None:
    """Add a lesson of your own. It is active at once.

    Parameters
    ----------
    title
        What to do, in one line.
    id
        Always refused, because okl assigns ids. To change a lesson, use `okl update`.
    """
    client = connect(repo)
    fields = (wording or WordingOptions()).given()
    print_outcome(
        client.post("/lessons", {"repo": client.config.repo, "title": title, "id": id, **fields}), json
    )
