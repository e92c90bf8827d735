"""Choose the runtime that the settings ask for."""

from collections.abc import Iterator
from contextlib import contextmanager

from okl.platform.jobs.worker import Worker
from okl.platform.service import Service
from workers.embedded import EmbeddedRuntime


@contextmanager
def running_jobs(service: Service) -> Iterator[None]:
    """Within this, what the process enqueues gets done: by its own threads, or by Celery workers."""
    if service.settings.redis_url:
        from workers.waker import Waker  # Celery takes a while to import

        runtime: EmbeddedRuntime | Waker = (waker := Waker(service.settings.redis_url))
        service.wake = waker.wake
    else:
        runtime = EmbeddedRuntime(service)
    runtime.start()
    try:
        yield
    finally:
        runtime.stop()


@contextmanager
def finishing_own_jobs(service: Service) -> Iterator[None]:
    """For a short command. What it enqueues is done at its end, except what needs GitHub or a model."""
    woken: set[str] = set()
    service.wake = woken.update
    yield
    if "core" in woken:
        Worker(service).drain("core")
