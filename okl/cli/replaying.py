"""`okl replay`: send a file to the server in batches, wait for the work, and sum up."""

import os
import time
from collections.abc import Iterator
from io import BufferedReader
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console
from rich.progress import Progress

from okl.base.errors import Invalid
from okl.cli.options import connect
from okl.cli.output import counted, print_json, say
from okl.cli.rendering import print_summary
from okl.cli.servers import local_store
from okl.local.client.http import Client
from okl.records.inbox.recordings import Recorded, read_recordings, unzipped

_BATCH_BYTES = 2_000_000
_REFUSALS_SHOWN = 10


def replay_file(path: Path, as_json: bool) -> int:
    started = time.monotonic()
    with opened(path) as file, local_store(learns=True, may_create=True):
        result = send_recordings(connect(), file)
    result["seconds"] = round(time.monotonic() - started, 1)
    print_json(result) if as_json else _print(result)
    return int(bool(result["refused"] or result["failed"]))


def opened(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None


def send_recordings(client: Client, file: BufferedReader) -> dict[str, Any]:
    """Returns once they are learned from."""
    result: dict[str, Any] = {"deliveries": 0, "stored": 0, "refused": []}
    repos: set[str] = set()
    with progress_bars() as progress:
        loading = progress.add_task("Loading", total=os.fstat(file.fileno()).st_size or None)
        for batch in _batches(read_recordings(unzipped(file))):
            body = msgspec.json.Encoder().encode_lines([recorded for _, recorded in batch])
            reply = msgspec.json.decode(client.send("POST", "/replay", body)[2])
            result["deliveries"] += len(batch)
            result["stored"] += reply["stored"]
            result["refused"] += [
                f"Line {batch[int(n) - 1][0]}: {why}" for n, why in reply["refused"].items()
            ]
            repos.update(reply["repos"])
            progress.update(loading, completed=file.tell() if file.seekable() else None)
        result["failed"] = wait_for_jobs(client, progress)
    summaries = (client.get("/repo", repo=name) for name in sorted(repos))
    return result | {"repos": list({summary["name"]: summary for summary in summaries}.values())}


def progress_bars() -> Progress:
    errors = Console(stderr=True)
    return Progress(console=errors, transient=True, disable=not errors.is_terminal)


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
    with progress_bars() as progress:
        return wait_for_jobs(client, progress)


def wait_for_jobs(client: Client, progress: Progress) -> int:
    """Returns how many jobs have failed."""
    learning, most = progress.add_task("Learning", total=None), 1
    pauses = growing_pauses()
    while True:
        status = client.get("/status")
        most = max(most, status["pending"])
        waiting = "Learning" if status["workers"] else "Waiting for a worker"
        progress.update(learning, description=waiting, total=most, completed=most - status["pending"])
        if not status["pending"]:
            return int(status["failed"])
        time.sleep(next(pauses))


def growing_pauses() -> Iterator[float]:
    """Seconds between looks at the server. A short wait is not drawn out, and a long one costs few requests."""
    return (min(0.02 * look, 0.4) for look in count(1))


def _print(result: dict[str, Any]) -> None:
    refused = result["refused"]
    unused = result["deliveries"] - result["stored"] - len(refused)
    say(
        f"Replayed {result['stored']:,} of {result['deliveries']:,} deliveries in {result['seconds']} s.",
        "bold",
    )
    if unused:
        say(f"{unused:,} were of events that okl does not use.")
    print_trouble(result)
    for summary in result["repos"]:
        say()
        print_summary(summary)
    if result["repos"]:
        say(f'\nNext: okl brief --repo {result["repos"][0]["name"]} --task "what you are about to do"')


def print_trouble(result: dict[str, Any]) -> None:
    refused = result["refused"]
    for refusal in refused[:_REFUSALS_SHOWN]:
        say(refusal, "red")
    if len(refused) > _REFUSALS_SHOWN:
        say(f"{len(refused) - _REFUSALS_SHOWN:,} more were refused; --json lists them.", "red")
    if result["failed"]:
        say(f"{counted(result['failed'], 'job')} failed. `okl jobs` says why.", "red")
