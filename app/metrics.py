"""Prometheus metrics. The queue's come from the database, so any web process speaks for all workers."""

import time
from collections.abc import Iterator

from litestar import Response, get
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from app.request import OklRequest
from okl.admin.github.status import rate_limits
from okl.base.errors import Forbidden
from okl.platform.jobs.overview import queue_counts, workers
from okl.platform.service import Service

_LATENCY = Histogram(
    "okl_request_seconds",
    "Time until a request's answer starts",
    ["route", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)


def timed(app: ASGIApp) -> ASGIApp:
    """Wraps the whole app, so that refusals count too."""

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        started, answers = time.perf_counter(), []

        async def observe(message: Message) -> None:
            if message["type"] == "http.response.start":
                answers.append((message["status"], time.perf_counter() - started))
            await send(message)

        try:
            await app(scope, receive, observe)
        finally:  # once the answer has gone
            for status, seconds in answers:
                _LATENCY.labels(scope.get("path_template", "unknown"), status).observe(seconds)

    return handle


class _Store(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        with self._service.read() as db:
            queue, alive = queue_counts(db), sum(worker.alive for worker in workers(db))
            accounts = rate_limits(db)
        yield GaugeMetricFamily("okl_jobs_pending", "Jobs still to do, without timers", queue.pending)
        yield GaugeMetricFamily("okl_jobs_failed", "Jobs that used up their attempts", queue.failed)
        yield GaugeMetricFamily(
            "okl_queue_age_seconds", "Age of the oldest pending job", queue.oldest_pending_seconds
        )
        yield GaugeMetricFamily("okl_workers", "Workers with a recent heartbeat", alive)
        left = GaugeMetricFamily(
            "okl_github_requests_left", "What is left of the rate limit", labels=["account"]
        )
        for account in accounts:
            if account.requests_left is not None:
                left.add_metric([account.account], account.requests_left)
        yield left


@get("/metrics", sync_to_thread=True, include_in_schema=False)
def metrics(request: OklRequest) -> Response[bytes]:
    if request.user.repo_ids is not None:
        raise Forbidden("Metrics need a token that covers every repository. The reader role is enough.")
    return Response(
        generate_latest(REGISTRY) + generate_latest(_Store(request.service)), media_type=CONTENT_TYPE_LATEST
    )
