"""Follow a backfill to its end."""

import sys
import time
from typing import Any

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from okl.base.errors import Unavailable
from okl.cli.output import counted, say
from okl.cli.replaying import wait_for_jobs
from okl.local.client.http import Client

_SECONDS_BETWEEN_LOOKS = 0.5


def follow_backfill(client: Client, repo: str, quiet: bool) -> dict[str, Any]:
    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, transient=True, disable=quiet or not sys.stdout.isatty()) as bar:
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
    return dict(client.get("/backfill", repo=repo))  # review summaries have added to its requests
