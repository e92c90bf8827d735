"""okl backfill"""

import time
from datetime import date
from typing import Annotated, Any

from cyclopts import Parameter

from okl.base.errors import Unavailable
from okl.cli.options import JsonOption, connect
from okl.cli.output import console, counted, print_json, say
from okl.cli.rendering import print_summary
from okl.local.client.http import Client

_SECONDS_BETWEEN_LOOKS = 0.5


def command(
    repo: Annotated[str | None, Parameter(help="owner/name. By default, this checkout's.")] = None,
    /,
    *,
    since: Annotated[date | None, Parameter(help="Read only from this day on, as in 2025-01-31.")] = None,
    detach: Annotated[bool, Parameter(help="Start it, and do not wait.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Learn from past pull requests. Nothing is posted to GitHub.

    The server does the work, so it goes on if you interrupt this. Run it again to follow along.
    """
    client = connect(repo)
    repo = client.config.repo
    client.post("/backfill", {"repo": repo, "since": since and f"{since}T00:00:00Z"})
    progress = client.get("/backfill", repo=repo) if detach else _follow(client, repo, quiet=as_json)
    if as_json:
        print_json(progress)
    elif detach:
        say(f"The server is reading the history of {repo}.")
    else:
        span = f", since {progress['since'][:10]}" if progress["since"] else ""
        say(f"Read {_counts(progress)} in {counted(progress['requests'], 'request')}{span}.")
        if progress["pulls"] > (limit := progress["summaries_limit"]):
            say(f"Review summaries were read for at most {limit} pull requests, the latest that merged.")
        print_summary(client.get("/repo", repo=repo))


def _follow(client: Client, repo: str, quiet: bool) -> dict[str, Any]:
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    from okl.cli.replaying import wait_for_jobs

    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, disable=quiet or not console.is_terminal) as bar:
        task, told = bar.add_task("", total=1), None
        progress: dict[str, Any]
        while (progress := client.get("/backfill", repo=repo))["state"] != "done":
            if progress["state"] == "failed":
                raise Unavailable(f"The backfill stopped: {progress['problem']} Run this again to go on.")
            if progress["problem"] not in (None, told) and not quiet:
                say(f"Waiting until {progress['resumes_at']}. {(told := progress['problem'])}", "yellow")
            bar.update(task, completed=progress["fraction"], description=f"Reading {progress['stage']}")
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        bar.remove_task(task)
        if (failed := wait_for_jobs(client, bar)) and not quiet:
            say(f"{counted(failed, 'job')} failed. `okl jobs` says why.", "red")
    final: dict[str, Any] = client.get("/backfill", repo=repo)  # review summaries add to its requests
    return final


def _counts(progress: dict[str, Any]) -> str:
    return f"{counted(progress['pulls'], 'pull request')} and {counted(progress['comments'], 'comment')}"
