"""`okl replay`: send a file to the server in batches, wait for the work, and sum up."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console
from rich.progress import Progress

from okl.base.errors import Invalid, Unauthenticated, Unavailable
from okl.cli.launch import sibling
from okl.cli.options import connect
from okl.cli.output import counted, print_json, say
from okl.cli.rendering import print_summary
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.records.inbox.recordings import Recorded, read_recordings, unzipped

_BATCH_BYTES = 2_000_000
_REFUSALS_SHOWN = 10


def replay_file(path: Path, as_json: bool) -> int:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
    errors, started = Console(stderr=True), time.monotonic()
    with file, _server() as client, Progress(console=errors, disable=not errors.is_terminal) as progress:
        reading = progress.add_task("Reading", total=path.stat().st_size or None)
        result: dict[str, Any] = {"deliveries": 0, "stored": 0, "refused": []}
        repos: set[str] = set()
        for batch in _batches(read_recordings(unzipped(file))):
            body = msgspec.json.Encoder().encode_lines([recorded for _, recorded in batch])
            reply = msgspec.json.decode(client.send("POST", "/replay", body)[2])
            result["deliveries"] += len(batch)
            result["stored"] += reply["stored"]
            result["refused"] += [
                f"Line {batch[int(n) - 1][0]}: {why}" for n, why in reply["refused"].items()
            ]
            repos.update(reply["repos"])
            progress.update(reading, completed=file.tell() if file.seekable() else None)
        result["failed"] = wait_for_jobs(client, progress)
        summaries = {
            summary["name"]: summary for summary in (client.get("/repo", repo=name) for name in sorted(repos))
        }
    result |= {"seconds": round(time.monotonic() - started, 1), "repos": list(summaries.values())}
    print_json(result) if as_json else _print(result)
    return int(bool(result["refused"] or result["failed"]))


@contextmanager
def _server() -> Iterator[Client]:
    """If no server was named and none is running here, one is started for as long as this takes."""
    client = connect()
    try:
        client.get("/whoami")
    except (Unavailable, Unauthenticated):
        if os.environ.get("OKL_URL") or not client.config.url.startswith("http://127.0.0.1:"):
            raise
    else:
        yield client
        return
    with sibling("app.server").temporary_server() as (url, token):
        os.environ.update(OKL_URL=url, OKL_TOKEN=token)
        yield Client(Config())


def _batches(recordings: Iterator[tuple[int, Recorded]]) -> Iterator[list[tuple[int, Recorded]]]:
    batch, size = [], 0
    for line, recorded in recordings:
        batch.append((line, recorded))
        if (size := size + len(recorded.payload) + 100) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def wait_with_progress(client: Client) -> int:
    errors = Console(stderr=True)
    with Progress(console=errors, disable=not errors.is_terminal) as progress:
        return wait_for_jobs(client, progress)


def wait_for_jobs(client: Client, progress: Progress) -> int:
    """Returns how many jobs have failed."""
    learning, most = progress.add_task("Learning", total=None), 1
    while True:
        status = client.get("/status")
        most = max(most, status["pending"])
        waiting = "Learning" if status["workers"] else "Waiting for a worker"
        progress.update(learning, description=waiting, total=most, completed=most - status["pending"])
        if not status["pending"]:
            return int(status["failed"])
        time.sleep(0.25)


def _print(result: dict[str, Any]) -> None:
    refused = result["refused"]
    unused = result["deliveries"] - result["stored"] - len(refused)
    say(
        f"Replayed {result['stored']:,} of {result['deliveries']:,} deliveries in {result['seconds']} s.",
        "bold",
    )
    if unused:
        say(f"{unused:,} were of events that okl does not use.")
    for refusal in refused[:_REFUSALS_SHOWN]:
        say(refusal, "red")
    if len(refused) > _REFUSALS_SHOWN:
        say(f"{len(refused) - _REFUSALS_SHOWN:,} more were refused; --json lists them.", "red")
    if result["failed"]:
        say(f"{counted(result['failed'], 'job')} failed. `okl jobs` says why.", "red")
    for summary in result["repos"]:
        say()
        print_summary(summary)
    if result["repos"]:
        say(f'\nNext: okl brief --repo {result["repos"][0]["name"]} --task "what you are about to do"')
