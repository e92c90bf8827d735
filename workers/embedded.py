"""The embedded runtime: the lanes run as threads of the web process."""

import threading
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from okl.base.errors import Conflict
from okl.platform.jobs import leases
from okl.platform.jobs.registry import LANES, Lane
from okl.platform.jobs.worker import SWEEP_SECONDS, Worker, sweep
from okl.platform.service import Service
from workers.background import Repeater, stop_all
from workers.turns import Turns


class EmbeddedRuntime:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._stopping = threading.Event()
        self._lock = FileLock(Path(service.settings.home, "worker.lock"), thread_local=False)
        self._worker = worker = Worker(service)
        self._lanes: dict[str, Repeater] = {
            lane: Repeater(f"lane-{lane}", partial(self._drain, lane), None) for lane in LANES
        }
        self._threads = [
            *self._lanes.values(),
            Repeater("sweeper", partial(sweep, service), SWEEP_SECONDS),
            Repeater("heartbeat", worker.heartbeat, worker.heartbeat_seconds),
        ]

    def start(self) -> None:
        if self._service.engine.dialect.name == "sqlite":
            self._take_over()
        self._service.wake = self._wake
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        stop_all(self._threads)
        self._worker.sign_off()
        self._lock.release()

    def _drain(self, lane: Lane) -> None:
        self._worker.drain(lane, Turns(self._service.arrivals, self._stopping).wait)

    def _take_over(self) -> None:
        try:
            self._lock.acquire(timeout=1)
        except Timeout:
            home = self._service.settings.home
            raise Conflict(
                f"Another okl is running on {home}. Stop it, or set OKL_HOME to another folder."
            ) from None
        with self._service.write() as db:
            leases.release_all(db)

    def _wake(self, lanes: Iterable[str]) -> None:
        for lane in lanes:
            self._lanes[lane].wake()
