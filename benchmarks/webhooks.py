"""Webhook acknowledgements against a bare Litestar handler that verifies and commits one row, in one run.

Usage: python -m benchmarks.webhooks [DELIVERIES]

Sixteen clients send 25 kB review comments, each of which okl's worker then learns from.
"""

import asyncio
import hmac
import json
import multiprocessing
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

import uvicorn
from litestar import Litestar, Request, post

from tests.support.deliveries import Pull
from tests.support.harness import SECRET, Deployment, signed
from tests.support.servers import free_port, is_listening, wait_until


def requests_for(count, start=0):
    for number in range(start, start + count):
        pull = Pull("acme/hooks", number // 8 + 1)
        delivery = pull.comment(f"Should `load_part{number}()` check its result before step {number}?")
        delivery["payload"]["sender"] = {
            f"field_{n}_url": f"https://github.example/{n:040}" for n in range(290)
        }
        yield request_for(delivery)


def request_for(delivery):
    body = json.dumps(delivery["payload"]).encode()
    headers = {
        "Host": "okl",
        "Content-Length": len(body),
        **signed(body, delivery["event"], delivery["delivery"]),
    }
    lines = ["POST /webhooks/github HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + body


def load(port, requests, clients=16):
    """Acknowledgements a second, and the 99th percentile of their times in milliseconds."""
    times = []

    async def client(share):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in share:
            started = time.perf_counter()
            writer.write(request)
            assert (await reader.readuntil(b"}")).startswith(b"HTTP/1.1 202")
            times.append(time.perf_counter() - started)
        writer.close()

    async def send():
        await asyncio.gather(*(client(requests[n::clients]) for n in range(clients)))

    started = time.perf_counter()
    asyncio.run(send())
    return len(requests) / (time.perf_counter() - started), statistics.quantiles(times, n=100)[98] * 1000


def serve_bare(path, port):
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE inbox (body)")

    @post("/webhooks/github", status_code=202)
    async def receive(request: Request) -> dict:
        body = await request.body()
        signature = "sha256=" + hmac.digest(SECRET.encode(), body, "sha256").hex()
        assert hmac.compare_digest(signature, request.headers["x-hub-signature-256"])
        with database:
            database.execute("INSERT INTO inbox VALUES (?)", [body])
        return {}

    uvicorn.run(Litestar([receive]), port=port, log_level="error", access_log=False)


def main(count="4000"):
    warming, requests = list(requests_for(300)), list(requests_for(int(count), 300))
    with tempfile.TemporaryDirectory() as folder:
        bare = multiprocessing.Process(target=serve_bare, args=(Path(folder, "bare.db"), port := free_port()))
        bare.start()
        try:
            wait_until(lambda: is_listening(port))
            load(port, warming)
            ceiling, slowest = load(port, requests)
        finally:
            bare.kill()
        print(f"bare handler  {ceiling:6.0f} a second, p99 {slowest:4.0f} ms")
        with Deployment(folder) as okl:
            load(okl.port, warming)
            okl.settle()
            rate, slowest = load(okl.port, requests)
            assert okl.get("/status")["pending"], "the worker was meant to be busy"
        print(
            f"okl           {rate:6.0f} a second, p99 {slowest:4.0f} ms, {rate / ceiling:.2f} of the bare rate"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
