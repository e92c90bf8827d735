"""Time served briefings over HTTP: by the size of the store, for a large diff, and during ingest.

    python -m benchmarks.briefing_speed DATA [--sizes 200 10000 100000]

Past the data's 14,000 lessons, each further one joins the words of one to the code of another.
"""

import argparse
import gzip
import http.client
import json
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from sqlalchemy import insert

from okl.base.json import as_json
from okl.engine.lessons.values import Draft
from okl.platform.settings import load_settings
from okl.platform.store.migrate import migrate
from okl.records.lessons.tables import Lesson
from okl.records.repos.registry import ensure_repo
from okl.serve.briefing.jobs import store_entries
from okl.wiring.startup import build_service
from tests.support.harness import SECRET, TOKEN, Deployment
from training.briefing.corpus import Repo, continued, diff_of, read_repos


def drafts(repos: list[Repo]) -> Iterator[Draft]:
    known = [each.as_lesson() for repo in repos for each in (*repo.rules, *repo.threads)]
    for shift in count():
        yield from (replace(each, example=known[at - shift].example) for at, each in enumerate(known))


def fill(home: Path, name: str, lessons: Sequence[Draft]) -> None:
    """Straight into the store, since recording is not what is timed here."""
    given = {"OKL_HOME": str(home), "OKL_WEBHOOK_SECRET": SECRET, "OKL_ADMIN_TOKEN": TOKEN}
    service = build_service(load_settings(given))
    migrate(service.engine)
    with service.write() as db:
        repo = ensure_repo(db, name)
        common = {"repo_id": repo.id, "origin": "record", "recorded_by": "admin", "state": "active"}
        common |= {"trusted": True, "released": True} | dict.fromkeys(
            ("created_at", "updated_at", "active_at"), db.now
        )
        db.execute(
            insert(Lesson), [as_json(each) | common | {"version": n} for n, each in enumerate(lessons, 1)]
        )
        repo.version = len(lessons)
    for _ in range(0, len(lessons), 2000):
        store_entries(service, str(repo.id))
    service.close()


def report(name: str, server: Deployment, repo: str, queries: Sequence[dict[str, Any]]) -> None:
    link, times = http.client.HTTPConnection("127.0.0.1", server.port), []
    for query in queries:
        body = json.dumps({"repo": repo, **query}).encode()
        start = time.perf_counter()
        link.request("POST", "/api/v1/brief", body, {"Authorization": f"Bearer {TOKEN}"})
        reply = link.getresponse()
        content = reply.read()
        times.append((time.perf_counter() - start) * 1000)
        assert reply.status == 200, content
    link.close()
    slow = sorted(times)[len(times) * 95 // 100]
    print(f"  {name}: median {statistics.median(times):.1f} ms, 95th percentile {slow:.1f} ms", flush=True)


def during_ingest(server: Deployment, history: Path, tasks: Sequence[dict[str, Any]]) -> None:
    with gzip.open(history) as lines:
        deliveries = [json.loads(line) for line in islice(lines, 6000)]
    for delivery in deliveries[:3000]:
        server.deliver(delivery)
    feeder = threading.Thread(target=lambda: [server.deliver(each) for each in deliveries[3000:]])
    feeder.start()
    repo = deliveries[0]["payload"]["repository"]["full_name"]
    report("task, in a repository that is ingesting", server, repo, tasks)
    assert feeder.is_alive(), "ingest ended before the briefings did"
    feeder.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[200, 10_000, 100_000])
    parser.add_argument("--no-ingest", action="store_true")
    args = parser.parse_args()
    repos = read_repos(args.data)
    threads = [thread for repo in repos for thread in repo.later]
    tasks = [{"task": thread.remark[:200]} for thread in threads if thread.is_plain_remark][:200]
    diffs = [diff_of(continued(thread.path, thread.hunk, [], 0)) for thread in threads]
    large = next(diff for n in count(1) if (diff := "".join(diffs[:n])).count("\n") - 3 * n >= 5000)
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder:
            fill(Path(folder, "home"), "acme/shop", list(islice(drafts(repos), size)))
            with Deployment(folder) as server:
                print(f"{size:,} lessons")
                report("first after a start", server, "acme/shop", tasks[:1])
                report("task", server, "acme/shop", tasks)
                report("one hunk", server, "acme/shop", [{"diff": diff} for diff in diffs[:100]])
                report("5,000-line diff", server, "acme/shop", [{"diff": large}] * 3)
                server.post("/lessons", {"repo": "acme/shop", "title": "One more lesson"})
                report("first after a change", server, "acme/shop", tasks[:1])
                status = Path(f"/proc/{server.processes['web'].pid}/status").read_text()
                print(f"  peak memory: {int(status.partition('VmHWM:')[2].split()[0]) // 1024} MB")
    if not args.no_ingest:
        with tempfile.TemporaryDirectory() as folder, Deployment(folder) as server:
            during_ingest(server, args.data / "history" / "neovim.jsonl.gz", tasks)


if __name__ == "__main__":
    main()
