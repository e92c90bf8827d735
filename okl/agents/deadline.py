"""A time limit that also holds for calls with none of their own, such as a name lookup."""

from __future__ import annotations

import _thread  # `threading` would add a fifth to a hook's imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")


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
    if not running.acquire(timeout=seconds):
        raise TimeoutError(f"It took more than {seconds:g} s.")
    if errors:
        raise errors[0]
    return results[0]
