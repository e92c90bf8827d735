"""Measure log excerpts and fingerprints on labelled logs, and the cost of reading a large log.

Usage: python benchmarks/ci_logs.py DATA_FOLDER
"""

import gzip
import io
import json
import random
import re
import statistics
import sys
import tempfile
import time
import tracemalloc
import zlib
from itertools import combinations
from pathlib import Path

from okl.engine.ci.explain import explain
from okl.engine.ci.fingerprint import resembles


def project(case):
    return case["name"].split("/")[1] if case["source"] == "travis" else case["name"]


def held_out(case):
    """Two fifths of the projects, to keep out of sight while changing the rules."""
    return zlib.crc32(project(case).encode()) % 5 < 2


def explained(log):
    return explain(io.BytesIO(log.encode()))


def evidence_kept(case):
    lines = [entry.line for entry in case["found"].excerpt]
    return statistics.mean(
        any(first <= line <= last for first, last in spans for line in lines) for spans in case["signals"]
    )


def labelled_words(case):
    lines = re.sub(r"\x1b\[[\d;]*\w", "", case["log"]).split("\n")
    text = " ".join(" ".join(lines[spans[0][0] - 1 : spans[0][1]]) for spans in case["signals"])
    return set(re.findall(r"\b[A-Za-z_]{3,}\b", text))


def another_run(log):
    """The same failure at another time, in other folders, after lines were added above it."""
    rng = random.Random(0)

    def other_digits(found):
        return re.sub(r"\d", lambda _: str(rng.randint(1, 9)), found[0])

    log = re.sub(r"\d\d:\d\d:\d\d(\.\d+)?|\b\d+\.\d+ ?m?s\b|(?<=0x)[0-9a-f]+", other_digits, log)
    log = re.sub(r"(\.[a-z]{1,5}:|\bline )(\d+)", lambda found: f"{found[1]}{int(found[2]) + 17}", log)
    return re.sub(r"/home/(travis/build|runner/work)/", "/srv/agent-7/jobs/", log).replace(
        "/tmp/", "/tmp/x8Kq2/"
    )


def report_fingerprints(cases):
    stable = [explained(another_run(case["log"])).fingerprint == case["found"].fingerprint for case in cases]
    print(f"  unchanged by times, folders and line numbers: {sum(stable)} of {len(stable)}")
    groups = {"same labelled words": [], "one project, mostly other words": [], "other projects": []}
    same, different, unrelated = groups.values()
    for one, other in combinations(cases, 2):
        overlap = len(one["words"] & other["words"]) / len(one["words"] | other["words"])
        matched = resembles(one["found"].fingerprint, other["found"].fingerprint)
        if project(one) != project(other):
            unrelated.append(matched)
        elif overlap == 1 or overlap < 0.5:
            (same if overlap == 1 else different).append(matched)
    for name, matches in groups.items():
        print(f"  pairs matched, {name}: {sum(matches)} of {len(matches)}")


def report_cost(cases):
    size = 100_000_000
    samples = {
        "real logs": "".join(case["log"] for case in cases).encode(),
        "errors only": b"".join(b"src/a%d.c:1:2: error: no member x%d\n" % (n, n) for n in range(50_000)),
        "short lines": b"a\n" * 500_000,
        "one line": b"error " * 200_000,
        "binary": random.Random(0).randbytes(1_000_000),
    }
    for name, sample in samples.items():
        with tempfile.TemporaryFile() as log:
            for written in range(0, size, len(sample)):
                log.write(sample[: size - written])
            log.seek(0)
            start = time.process_time()
            explain(log)
            seconds = time.process_time() - start
            log.seek(0)
            tracemalloc.start()
            explain(log)
            peak = tracemalloc.get_traced_memory()[1]
            print(f"100 MB, {name}: {seconds:.2f} s of CPU, peak {peak / 1e6:.0f} MB")
            tracemalloc.stop()


def main(folder):
    with gzip.open(folder / "ci-logs.jsonl.gz") as rows:
        cases = [json.loads(row) for row in rows]
    for case in cases:
        case.update(found=explained(case["log"]), words=labelled_words(case))
    for name, held in (("development", False), ("held out", True)):
        part = [case for case in cases if held_out(case) == held]
        print(name)
        for source in ("actions", "travis"):
            kept = [evidence_kept(case) for case in part if case["source"] == source]
            print(f"  evidence kept, {source}: {statistics.mean(kept):.3f} of {len(kept)} logs")
        report_fingerprints(part)
    report_cost(cases)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
