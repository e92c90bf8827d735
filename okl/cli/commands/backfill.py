"""okl backfill"""

from datetime import date
from typing import Annotated, Any

from cyclopts import Parameter

from okl.cli.options import JsonOption, connect
from okl.cli.output import counted, print_json, say
from okl.cli.rendering import print_summary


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
    from okl.cli.backfilling import follow_backfill

    client = connect(repo)
    repo = client.config.repo
    client.post("/backfill", {"repo": repo, "since": since and f"{since}T00:00:00Z"})
    progress = client.get("/backfill", repo=repo) if detach else follow_backfill(client, repo, quiet=as_json)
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


def _counts(progress: dict[str, Any]) -> str:
    return f"{counted(progress['pulls'], 'pull request')} and {counted(progress['comments'], 'comment')}"
