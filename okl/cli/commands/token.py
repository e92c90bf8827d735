import sys
from typing import Literal
from urllib.parse import quote

from cyclopts import App

from okl.base.errors import Invalid
from okl.cli.options import JsonOption, connect
from okl.cli.output import print_json, print_table, say

command = App(help="Create, list and revoke tokens. For admins.")


@command.command
def create(
    name: str,
    /,
    *,
    role: Literal["reader", "agent", "maintainer", "admin"] = "agent",
    repo: list[str] | None = None,
    all_repos: bool = False,
    json: JsonOption = False,
) -> None:
    """Print a new token. It is shown this once.

    Parameters
    ----------
    name
        Whose it is. Lessons' histories show this name.
    role
        A reader reads, an agent also proposes, a maintainer also edits, and an admin runs the server.
    repo
        A repository that it covers. May be repeated.
    all_repos
        It covers every repository, later ones too.
    """
    if role != "admin" and bool(repo) == all_repos:
        raise Invalid("Give either --repo owner/name or --all-repos.")
    issued = connect().post("/tokens", {"name": name, "role": role, "repos": repo})
    if json:
        print_json(issued)
    else:
        print(issued["token"])
        print("Keep it now: okl stores only its hash. Its holder runs `okl login`.", file=sys.stderr)


@command.command(name="list")
def list_tokens(*, json: JsonOption = False) -> None:
    """List the tokens that were created."""
    tokens = connect().get("/tokens")
    if json:
        print_json(tokens)
        return
    rows = [
        (t["name"], t["role"], t["created_at"][:10], "all" if t["repos"] is None else ", ".join(t["repos"]))
        for t in tokens
    ]
    print_table(("Name", "Role", "Created", "Repositories"), rows)


@command.command
def revoke(name: str, /) -> None:
    """Stop a token from working, at once."""
    connect().call("DELETE", f"/tokens/{quote(name, safe='')}")
    say(f"Revoked {name}.")
