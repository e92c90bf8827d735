"""Replay a review history in time order, and run each detector only on the hunks that come after it.

    python benchmarks/detector_replay.py DATA_FOLDER [--history neovim] [--trust CONTRIBUTOR]

The real pipeline runs in listen-only mode, on the history's own clock. Whether a finding is a true
instance of its lesson takes reading, so every finding of a detector that was not rejected is printed.
"""

import argparse
import gzip
import json
import tempfile
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from okl.base.diff import FileDiff, parse_hunks
from okl.base.errors import Invalid
from okl.base.times import DAY
from okl.engine.gate.engine import Engine
from okl.platform.jobs.worker import Worker
from okl.platform.settings import load_settings
from okl.platform.store.migrate import migrate
from okl.records.detectors.queries import current_detectors
from okl.records.detectors.views import detectors_of
from okl.records.inbox.receive import receive
from okl.records.repos.registry import repo_named
from okl.wiring.startup import build_service

# Detectors are looked up, and the pipeline catches up, once in this much of the history's time.
STEP = 7 * DAY


def moment_of(payload):
    subject = payload.get("comment") or payload["pull_request"]
    return datetime.fromisoformat(subject["updated_at"]).timestamp()


def periods(path, trusted):
    by_period = defaultdict(list)
    with gzip.open(path) as lines:
        for delivery in map(json.loads, lines):
            comment = delivery["payload"].get("comment", {})
            if comment.get("author_association") in trusted:
                comment["author_association"] = "MEMBER"
            by_period[moment_of(delivery["payload"]) // STEP].append(delivery)
    return sorted(by_period.items())


def findings_in(engine, payload):
    comment = payload.get("comment")
    if not comment or comment.get("in_reply_to_id"):
        return []
    try:
        # A review hunk stops at the line commented on, which is no gap in what it does show.
        hunks = [hunk._replace(truncated=False) for hunk in parse_hunks(comment["diff_hunk"])]
    except Invalid:
        return []
    report = engine.check([FileDiff(comment["path"], hunks)])
    return [*report.findings, *report.shadowed]


def replay(service, path, trusted):
    """Every pattern ever drafted, the final detectors, and the findings by lesson."""
    drafted, fired, engine, views = set(), defaultdict(dict), Engine([]), {}
    for period, deliveries in periods(path, trusted):
        for payload in (delivery["payload"] for delivery in deliveries):
            pr = payload["pull_request"]["number"]
            for found in findings_in(engine, payload):
                if pr not in views[found.lesson_id].pulls:
                    fired[found.lesson_id].setdefault((pr, found.fingerprint), found)
        end = (period + 1) * STEP
        service.clock = lambda end=end: end - DAY
        with service.write() as db:
            for each in deliveries:
                receive(db, each["event"], each["delivery"], each["payload"], live=False)
        Worker(service).drain_all()
        service.clock = lambda end=end: end
        Worker(service).drain_all()
        with service.read() as db:
            repo = repo_named(db, deliveries[0]["payload"]["repository"]["full_name"])
            engine = Engine(current_detectors(db, repo.id))
            views = {view.lesson_id: view for view in detectors_of(db, repo.id)}
        drafted |= {(view.lesson_id, view.pattern) for view in views.values()}
    return drafted, views, fired


def report(name, drafted, views, fired):
    outcomes = Counter(view.backtest.outcome if view.backtest else "waiting" for view in views.values())
    levels = Counter(found.level for findings in fired.values() for found in findings.values())
    print(f"\n{name}: {len(drafted)} drafted; at the end {dict(outcomes)}")
    print(f"{len(fired)} detectors fired; findings by level: {dict(levels)}")
    for label, view in views.items():
        backtest = f"{view.backtest.outcome}, {view.backtest.reason}" if view.backtest else "waiting"
        print(f"\n{label} [{view.lesson_state}, {view.level}] {view.title}")
        print(f"  {view.language} {view.pattern} (from {view.origin} on {view.pulls}; {backtest})")
        rejected = view.backtest and view.backtest.outcome == "failed"
        for (pr, _), found in fired.get(label, {}).items():
            if found.level != "shadow" or not rejected:
                print(f"    {found.level} #{pr} {found.path}:{found.line}: {found.code}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--history", default="*")
    parser.add_argument("--trust", action="append", default=[], help="an author_association to trust too")
    parser.add_argument("--home", type=Path, help="keep the store here")
    arguments = parser.parse_args()
    for path in sorted(arguments.data.glob(f"history/{arguments.history}.jsonl.gz")):
        with tempfile.TemporaryDirectory() as scratch:
            service, start = (
                build_service(load_settings({"OKL_HOME": str(arguments.home or scratch)})),
                time.process_time(),
            )
            migrate(service.engine)
            report(path.name, *replay(service, path, arguments.trust))
            print(f"\n{time.process_time() - start:.0f} s of CPU")
            service.close()


if __name__ == "__main__":
    main()
