"""Time the dashboard's pages on a made-up repository: python benchmarks/dashboard.py [LESSONS]"""

import random
import statistics
import sys
import time
from tempfile import TemporaryDirectory

from litestar.testing import TestClient
from sqlalchemy import insert

from app.application import create_app
from okl.base.times import DAY
from okl.platform.service import Service
from okl.platform.settings import load_settings
from okl.platform.store.migrate import migrate
from okl.platform.store.session import chunks
from okl.records.lessons.tables import HistoryEntry, Lesson, Source
from okl.records.repos.registry import ensure_repo
from okl.records.reviews.tables import Pull
from okl.wiring.startup import build_service

REPO = "acme/large"
STATES = ["candidate"] * 14 + ["discarded"] * 3 + ["quarantined", "active", "disabled"]
WORDS = [f"{a}{b}" for a in ("cache", "retry", "parse", "lock", "queue", "socket") for b in range(800)]


def fill(service: Service, count: int) -> None:
    chance = random.Random(1)
    for numbers in chunks(range(1, count + 1), 5000):
        with service.write() as db:
            repo, rows = ensure_repo(db, REPO), {Pull: [], Lesson: [], Source: [], HistoryEntry: []}
            repo.version = numbers[-1]
            for number in numbers:
                at, state = db.now - 700 * DAY * (1 - number / count), chance.choice(STATES)
                own = {"repo_id": repo.id, "id": number, "created_at": at, "trusted": state != "quarantined"}
                title, body = (" ".join(chance.choices(WORDS, k=size)) for size in (8, 40))
                rows[Pull].append({"repo_id": repo.id, "number": number, "state": "merged"})
                rows[Lesson].append(
                    own
                    | {"origin": "review_comment", "title": title, "body": body, "state": state, "seen": 1}
                    | {"released": True, "lead_source_id": number, "version": number}
                    | dict.fromkeys(("updated_at", "active_at", "live_at"), at)
                )
                rows[Source].append(
                    own
                    | {"kind": "review_comment", "key": str(number), "pr": number, "lesson_id": number}
                    | {"revised_at": at, "verdict": "keep", "author": f"reviewer{number % 50}"}
                )
                if number % 5 == 0:  # raised again on the next pull request
                    rows[Lesson][-1]["seen"] = 2
                    again = {
                        "id": count + number,
                        "key": f"{number}+",
                        "pr": number % count + 1,
                        "created_at": at + DAY,
                    }
                    rows[Source].append(rows[Source][-1] | again)
                rows[HistoryEntry].append(
                    {"lesson_id": number, "at": at, "actor": "okl", "action": "created", "cause": ""}
                    | {"before": {"state": ""}, "after": {"state": state}}
                )
            for table, values in rows.items():
                db.connection().execute(insert(table), values)


def main(count: int) -> None:
    base = f"/r/{REPO}"
    filters = ["", f"?cursor={count // 50}", "?state=active", "?kind=ci", "?pr=7"]
    paths = [
        *(f"{base}/lessons{each}" for each in filters),
        "/lessons/L-7",
        f"{base}/queue",
        base,
        f"{base}/overview",
    ]
    with TemporaryDirectory() as home:
        service = build_service(load_settings({"OKL_HOME": home}))
        migrate(service.engine)
        fill(service, count)
        with TestClient(create_app(service)) as browser:
            browser.post("/sign-in", data={"token": service.settings.admin_token}, follow_redirects=False)
            print(f"{count:,} lessons; ms of CPU for the first request, and the median of five more")
            print(
                "The first search also does the ranker's work on every lesson, which a job normally stores."
            )
            for path in [*paths, f"{base}/lessons?q=retry7+lock12"]:
                times = []
                for _ in range(6):
                    started = time.process_time()
                    browser.get(path, follow_redirects=False).raise_for_status()
                    times.append(1000 * (time.process_time() - started))
                print(f"{times[0]:9.0f} {statistics.median(times[1:]):7.0f}  {path}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
