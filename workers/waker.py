"""Tell Celery workers that there is work, without ever making the caller wait for Redis."""

import time
from collections.abc import Iterable

from celery import Celery

from workers.background import Repeater

DRAIN = "okl.drain"
# Beat sends another soon, so old wake-ups need not pile up while no worker runs.
WAKE_EXPIRES_SECONDS = 30
_IMPATIENT = {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0}
_GAP_SECONDS = 0.02


class Waker:
    def __init__(self, redis_url: str) -> None:
        self._celery = Celery("okl", broker=redis_url, set_as_current=False)
        self._celery.conf.broker_transport_options = _IMPATIENT
        self._lanes: set[str] = set()
        self._thread = Repeater("waker", self._publish, None)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._thread.stop()

    def wake(self, lanes: Iterable[str]) -> None:
        self._lanes.update(lanes)
        self._thread.wake()

    def _publish(self) -> None:
        while self._lanes:
            self._celery.send_task(DRAIN, [self._lanes.pop()], retry=False, expires=WAKE_EXPIRES_SECONDS)
        time.sleep(_GAP_SECONDS)  # a burst of commits becomes one message
