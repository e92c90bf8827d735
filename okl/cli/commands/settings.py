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
        say("\n".join(f"{name}={_shown(value)}" for name, value in settings.items()))


def _shown(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
