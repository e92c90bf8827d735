"""Answer the server's waiting questions with the reader on this machine."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from rich.progress import Progress

from okl.cli.replaying import growing_pauses, progress_bars
from okl.engine.reader.questions import Question
from okl.local.client.http import Client
from okl.providers.attempts import Attempt, attempt
from okl.providers.sending import send
from okl.providers.settings import ModelSettings

# Each failure that is no outage halves the question, so this many reach a single thread.
_MOST_FAILURES = {"away": 2, "unusable": 4, "too much": 8}
_STAGES = {
    "unread": "Reading threads",
    "untidy": "Tidying lessons",
    "unchecked": "Checking lessons",
    "undrafted": "Writing detectors",
}
_SECONDS_BETWEEN_LOOKS, _SECONDS_AFTER_AN_OUTAGE = 0.5, 2
_SHARE_FOR_COUNTING = 0.02


def read_waiting(
    client: Client, repo: str, reader: ModelSettings, between: Callable[[], object]
) -> str | None:
    """Returns why it stopped, if it could not finish. `between` runs after each answer about detectors."""
    with progress_bars() as bars:
        bar, failures, retry, pauses = _Bar(bars), 0, True, growing_pauses()
        look = partial(client.get, "/reader", repo=repo)
        while True:
            found, retry = client.post("/reader/lease", {"repo": repo, "retry": retry}), False
            if found["leased"] is None:
                if not found["busy"]:
                    return None
                bar.refresh(look, "Waiting for another reader, or for history")
                time.sleep(next(pauses))
                continue
            bar.refresh(look)
            pauses = growing_pauses()
            outcome = Attempt(lease=found["leased"]["lease"], problem="It was interrupted.")
            try:
                question = msgspec.convert(found["leased"]["question"], Question)
                outcome = attempt(outcome.lease, question, partial(send, reader))
            finally:
                settled = client.post(
                    "/reader/answer", {"repo": repo, "attempt": msgspec.to_builtins(outcome)}
                )
            if found["leased"]["task"] == "detect":
                between()
            failures = failures + 1 if settled["problem"] else 0
            kind = outcome.failure if outcome.answer is None else "unusable"
            if failures >= _MOST_FAILURES[kind]:
                return str(settled["problem"])
            if kind == "away":
                time.sleep(_SECONDS_AFTER_AN_OUTAGE)


def wait_for_server(client: Client, repo: str) -> str | None:
    with progress_bars() as bars:
        bar = _Bar(bars)
        while _stage(progress := client.get("/reader", repo=repo)):
            if progress["problem"]:
                return f"{progress['problem']} The server will try again by itself."
            bar.show(progress)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    return None


def _stage(progress: dict[str, Any]) -> str | None:
    return next((stage for stage in _STAGES if progress.get(stage)), None)


class _Bar:
    def __init__(self, bars: Progress) -> None:
        self._bars, self._task, self._most = bars, bars.add_task("Reading"), dict.fromkeys(_STAGES, 1)
        self._counts, self._stale_at = dict[str, Any](), 0.0

    def refresh(self, look: Callable[[], dict[str, Any]], instead: str = "") -> None:
        """Counting what waits takes a while in a long history."""
        if (now := time.monotonic()) >= self._stale_at:
            self._counts = look()
            self._stale_at = now + (time.monotonic() - now) / _SHARE_FOR_COUNTING
        self.show(self._counts, instead)

    def show(self, progress: dict[str, Any], instead: str = "") -> None:
        stage = _stage(progress) or "untidy"
        total = self._most[stage] = max(self._most[stage], progress[stage])
        self._bars.update(
            self._task, description=instead or _STAGES[stage], total=total, completed=total - progress[stage]
        )
