"""Bring the repository's reviews from GitHub, connecting to it if that has not been done."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from okl.base.errors import Invalid, NotFound
from okl.cli.backfilling import follow_backfill
from okl.cli.output import say
from okl.cli.replaying import wait_with_progress
from okl.local.client.http import Client
from okl.local.github.credentials import github_of_checkout, token_for
from okl.remote.github.addresses import web_url_of


class Fetch(NamedTuple):
    run: Callable[[], None]
    connects: bool = False


def plan_fetch(client: Client, address: str | None) -> Fetch:
    """Says what it would do, and does none of it."""
    repo, github = client.config.repo, client.get("/github")
    known = _summary(client)
    if known and known["connected"]:
        say(f"okl will fetch what is new in {repo}. It posts nothing.")
        return Fetch(partial(_catch_up, client))
    is_own = urlsplit(client.config.url).hostname in ("127.0.0.1", "localhost", "::1")
    if github["mode"] == "app" or not is_own:
        # A team's server is not handed a person's token in passing.
        if known:
            return Fetch(lambda: None)
        raise Invalid(
            f"{client.config.url} does not follow {repo}. An admin adds it there: see `okl github --help`."
        )
    url = web_url_of(address or github_of_checkout(client.config.root) or github["url"] or "github.com")
    if github["mode"] == "token":
        if address and url != github["url"]:
            raise Invalid(
                f"okl is connected to {github['url']}. `okl github connect --url {url}` changes that."
            )
        say(f"okl will fetch two years of reviews of {repo} from {github['url']}. It posts nothing.")
        return Fetch(partial(_follow, client, None), connects=True)
    if (token := token_for(url, named=address is not None)) is None:
        if known:
            say(f"There is no token for {url}, so okl works with the reviews that it already has.")
            return Fetch(lambda: None)
        raise Invalid(f"okl needs a token to read {repo} on {url}. Run `gh auth login`, or set GITHUB_TOKEN.")
    say(f"okl will fetch two years of reviews of {repo} from {url}. It posts nothing.")
    say(f"It uses the token from {token.origin}, and keeps it, encrypted, on this machine.")
    return Fetch(partial(_follow, client, {"url": url, "token": token.secret}), connects=True)


def _summary(client: Client) -> dict[str, object] | None:
    try:
        return dict(client.get("/repo", repo=client.config.repo))
    except NotFound:
        return None


def _follow(client: Client, credentials: dict[str, str] | None) -> None:
    if credentials:
        client.post("/github/token", credentials)
    client.post("/github/add", {"repo": client.config.repo})
    follow_backfill(client, client.config.repo, quiet=False)


def _catch_up(client: Client) -> None:
    repo = client.config.repo
    if client.get("/backfill", repo=repo)["state"] != "done":
        client.post("/backfill", {"repo": repo})
        follow_backfill(client, repo, quiet=False)
    client.post("/github/sync", {"repo": repo})
    wait_with_progress(client)
