"""In a rush of webhooks, a lane works in turns: the webhook gets the process, and batches fill up."""

import threading
import time
from collections import deque

# It is a rush while this many webhooks came within this time.
_RUSH, _RUSH_SECONDS = 3, 0.2
_LONGEST_PAUSE_SECONDS = 1
# A turn is shortened in proportion if more than so many arrived during the pause.
_LONGEST_TURN_SECONDS, _FEW_ARRIVALS = 0.5, 300


class Turns:
    """For one run through a lane's due jobs. `arrivals` are the latest webhooks' times, on the monotonic clock."""

    def __init__(self, arrivals: deque[float], stopping: threading.Event) -> None:
        self._arrivals, self._stopping = arrivals, stopping
        self._ends_at = 0.0

    def wait(self) -> bool:
        """Call before each job. Says whether to stop."""
        if (began := time.monotonic()) >= self._ends_at:
            while self._is_rush() and time.monotonic() < began + _LONGEST_PAUSE_SECONDS:
                if self._stopping.wait(_RUSH_SECONDS / 4):
                    break
            if self._is_rush():
                arrived = sum(at >= began for at in self._arrivals.copy())
                self._ends_at = time.monotonic() + _LONGEST_TURN_SECONDS / max(arrived / _FEW_ARRIVALS, 1)
        return self._stopping.is_set()

    def _is_rush(self) -> bool:
        return len(self._arrivals) >= _RUSH and time.monotonic() - self._arrivals[-_RUSH] < _RUSH_SECONDS
