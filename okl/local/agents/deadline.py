"""A time limit that also holds for calls with none of their own, such as a name lookup."""

from __future__ import annotations

import _thread  # `threading` would add a fifth to a hook's imports
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")


def hook_seconds() -> int:
    """How long a hook may take. All its waits are shares of this."""
    given = os.environ.get("OKL_HOOK_SECONDS", "").strip()
    return max(1, int(given)) if given.isdecimal() else 2


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises TimeoutError, and leaves the work to end with the process."""
    results: list[T] = []
    errors: list[BaseException] = []
    running = _thread.allocate_lock()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        running.release()

    running.acquire()
    _thread.start_new_thread(run, ())
    if not running.acquire(timeout=max(0, seconds)):
        raise TimeoutError("It ran out of time.")
    if errors:
        raise errors[0]
    return results[0]
