from okl.base.errors import Invalid
from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import print_json, say


def command(*changes: str, repo: RepoOption = None, json: JsonOption = False) -> None:
    """Show or change a repository's settings.

    Parameters
    ----------
    changes
        Each as name=value, such as replies=commands.
    """
    if malformed := [change for change in changes if "=" not in change]:
        raise Invalid(f"Write a setting as name=value, not {malformed[0]!r}.")
    client = connect(repo)
    if changes:
        given = dict(change.split("=", 1) for change in changes)
        client.post("/repo/settings", {"repo": client.config.repo, "settings": given})
    settings = client.get("/repo", repo=client.config.repo)["settings"]
    if json:
        print_json(settings)
    else:
        say("\n".join(f"{name}={str(value).lower()}" for name, value in settings.items()))
