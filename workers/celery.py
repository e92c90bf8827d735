"""The Celery runtime. A message only names a lane; which jobs are due is the database's to say."""

import threading
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from celery import Celery, signals

from okl.base.errors import Invalid
from okl.platform.jobs.registry import LANES, Lane
from okl.platform.jobs.worker import SWEEP_SECONDS, Worker, sweep
from okl.platform.service import Service
from okl.wiring.startup import start_service
from workers.background import Repeater, stop_all
from workers.waker import DRAIN, WAKE_EXPIRES_SECONDS, Waker

SWEEP = "okl.sweep"
_FALLBACK_SECONDS = 30


def run_worker() -> None:
    """Threads rather than forks: they share the service, and its pool of connections."""
    service = start_service()
    celery, worker, stopping = _celery(service), Worker(service), threading.Event()
    busy = {lane: threading.Lock() for lane in LANES}

    @celery.task(name=DRAIN)
    def drain(lane: Lane) -> None:
        # One thread per lane keeps a slow lane from filling the pool. The thread at work finds the new jobs.
        if busy[lane].acquire(blocking=False):
            try:
                worker.drain(lane, stopping.is_set)
            finally:
                busy[lane].release()

    @celery.task(name=SWEEP)
    def sweep_task() -> None:
        sweep(service)

    # With Redis or beat away, or a consumer stalled after reconnecting, work goes on, only later.
    fallbacks = [Repeater(f"fallback-{lane}", partial(drain.run, lane), _FALLBACK_SECONDS) for lane in LANES]
    fallbacks.append(Repeater("fallback-sweep", sweep_task.run, _FALLBACK_SECONDS))

    @signals.worker_shutting_down.connect(weak=False)
    def stop(**_: object) -> None:
        stopping.set()

    waker = Waker(celery.conf.broker_url)
    service.wake = waker.wake
    waker.start()
    Repeater("heartbeat", worker.heartbeat, worker.heartbeat_seconds).start()
    for thread in fallbacks:
        thread.start()
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    try:
        celery.worker_main(["--quiet", "worker", "--pool=threads", f"--concurrency={len(LANES) + 2}", *quiet])
    finally:
        stopping.set()
        stop_all(fallbacks)
        worker.sign_off()


def run_beat() -> None:
    celery = _celery(start_service())
    entry = {"task": SWEEP, "schedule": SWEEP_SECONDS, "options": {"expires": WAKE_EXPIRES_SECONDS}}
    celery.conf.beat_schedule = {SWEEP: entry}
    # The schedules' turns are in the database, so beat's own file is worth nothing.
    with TemporaryDirectory() as folder:
        celery.start(["--quiet", "beat", f"--schedule={Path(folder, 'beat')}"])


def _celery(service: Service) -> Celery:
    if not service.settings.redis_url:
        raise Invalid("Celery needs OKL_REDIS_URL. Without it, `okl serve` runs the jobs itself.")
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery from replacing our logging
    celery = Celery("okl", broker=service.settings.redis_url)
    celery.conf.update(
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "socket_timeout": 10,
            "socket_connect_timeout": 5,
            "socket_keepalive": True,
        },
    )
    return celery
