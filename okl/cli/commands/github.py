"""okl github"""

import os
import sys
from getpass import getpass
from typing import Annotated, Any

from cyclopts import App, Parameter
from cyclopts.types import ExistingFile

from okl.base.errors import Invalid
from okl.cli.options import JsonOption, RepoOption, connect
from okl.cli.output import print_json, print_table, say
from okl.remote.github.addresses import GITHUB

command = App(help="Connect to GitHub, and choose repositories.")
Repos = Annotated[str, Parameter(help="owner/name")]
Webhook = Annotated[bool, Parameter(help="Add a webhook to the repository. Without one, okl polls.")]


@command.command(name="connect")
def connect_to_github(
    *repos: Repos,
    url: Annotated[str, Parameter(help="The address of GitHub Enterprise.")] = GITHUB,
    webhook: Webhook = False,
    app_id: Annotated[int | None, Parameter(help="An existing App's id.")] = None,
    key: Annotated[ExistingFile | None, Parameter(help="That App's private key, a .pem file.")] = None,
) -> None:
    """Connect with a personal token, or as an existing App. To create an App, open the server's /setup page.

    With a token, okl posts nothing until `okl settings` asks it to.
    The token is read from GITHUB_TOKEN, or else asked for, or read from standard input.
    An App's secrets are read from GITHUB_WEBHOOK_SECRET and GITHUB_CLIENT_SECRET.
    """
    client = connect()
    if app_id is None and key is None:
        status = client.post("/github/token", {"url": url, "token": os.environ.get("GITHUB_TOKEN") or _ask()})
        for repo in repos:
            status = client.post("/github/add", {"repo": repo, "webhook": webhook})
    elif app_id is None or key is None:
        raise Invalid("An App needs both --app-id and --key.")
    elif repos or webhook:
        raise Invalid("An App's repositories and webhook are chosen on GitHub. Leave them out here.")
    else:
        secrets = {
            name: os.environ.get(f"GITHUB_{name.upper()}") for name in ("webhook_secret", "client_secret")
        }
        private_key = key.read_text("utf-8-sig", errors="replace")
        status = client.post(
            "/github/app", {"url": url, "app_id": app_id, "private_key": private_key, **secrets}
        )
    _show(status, repos)


@command.command
def add(repo: Repos, /, *more: Repos, webhook: Webhook = False) -> None:
    """Follow repositories with the personal token. okl learns from their last two years."""
    for name in (repo, *more):
        status = connect().post("/github/add", {"repo": name, "webhook": webhook})
    _show(status, (repo, *more))


@command.command
def remove(repo: Repos, /) -> None:
    """Stop following a repository with the personal token. Its lessons stay."""
    _show(connect().post("/github/remove", {"repo": repo}))


@command.command
def disconnect() -> None:
    """Forget the credentials. Lessons stay, and okl goes on listening to webhooks."""
    _show(connect().post("/github/disconnect"))


@command.command
def sync(*, repo: RepoOption = None) -> None:
    """Ask GitHub now what is new, reactions included."""
    client = connect(repo)
    client.post("/github/sync", {"repo": client.config.repo})
    say(f"The server is reading what is new in {client.config.repo}.")


@command.default
@command.command
def status(*, as_json: JsonOption = False) -> None:
    """Show how okl is connected, what is left of the rate limits, and any trouble."""
    (print_json if as_json else _show)(connect().get("/github"))


def _ask() -> str:
    return getpass("GitHub token: ") if sys.stdin.isatty() else sys.stdin.readline()


def _show(status: dict[str, Any], added: tuple[str, ...] = ()) -> None:
    if status["mode"] == "listen-only":
        say("okl has no credentials: it learns from webhooks, and posts nothing.")
        say("Create an App on the server's /setup page, or run `okl github connect owner/name` with a token.")
        return
    who = (
        f"the App {status['name']}" if status["mode"] == "app" else f"{status['name']}, with a personal token"
    )
    say(f"Connected to {status['url']} as {who}.")
    for account in status["accounts"]:
        _show_account(account)
    if status["repos"]:
        say()
        print_table(["Repository", "Events", "Last read", "Note"], map(_row, status["repos"]))
        _show_limits(status["repos"])
    elif status["install_url"]:
        say(f"Choose its repositories at {status['install_url']}")
    else:
        say("Choose a repository with `okl github add owner/name`.")
    if quiet := [repo["name"] for repo in status["repos"] if repo["can_post"] and not repo["posting"]]:
        whose = "as the App" if status["mode"] == "app" else f"under the name {status['name']}"
        say(f"\nTo let okl reply and report the gate's result {whose}:")
        say(f"  okl settings replies=all check_runs=true --repo {quiet[0]}")
    if added:
        say(f"\nokl is reading the last two years of reviews. To watch: okl backfill {added[0]}")


def _show_limits(repos: list[dict[str, Any]]) -> None:
    if any(repo["events"] == "polling" for repo in repos):
        say("Polling sees the CI failures of GitHub Actions only, and not which threads are resolved.")
    if not all(repo["can_post"] for repo in repos):
        say("Without write access, okl trusts those whom GitHub shows as owner, member or collaborator.")


def _show_account(account: dict[str, Any]) -> None:
    if account["suspended"]:
        say(f"{account['account']}: the installation is suspended.", "yellow")
    elif account["problem"]:
        say(f"{account['account']}: {account['problem']}", "yellow")
    elif account["request_limit"]:
        left, limit = account["requests_left"], account["request_limit"]
        say(f"{account['account']}: {left:,} of {limit:,} requests left this hour.")


def _row(repo: dict[str, Any]) -> list[str]:
    posting = "okl posts here." if repo["posting"] else "okl posts nothing."
    note = repo["problem"] or (posting if repo["can_post"] else "No write access, so okl posts nothing.")
    return [repo["name"], repo["events"], repo["synced_at"] or "not yet", note]
