"""A thread that does one thing again and again, whatever goes wrong."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 20


class Repeater:
    """Calls `step` at the start, whenever woken, and at least every `interval` seconds."""

    def __init__(self, name: str, step: Callable[[], object], interval: float | None) -> None:
        self._step, self._interval = step, interval
        self._woken = threading.Event()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._repeat, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        if not self._woken.is_set():
            self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()

    def join(self, timeout: float) -> None:
        self._thread.join(timeout)

    def _repeat(self) -> None:
        while not self._stopped.is_set():
            try:
                self._step()
            except Exception as error:  # the database or Redis may be away for a while
                log.warning("%s will try again after: %s", self._thread.name, error)
                self._stopped.wait(1)
            self._woken.wait(self._interval)
            self._woken.clear()


def stop_all(threads: Sequence[Repeater]) -> None:
    """Lets running jobs finish. One that takes too long is left to the next worker."""
    for thread in threads:
        thread.stop()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
