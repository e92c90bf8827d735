"""Measure what redaction changes in real review histories, and how its time grows on hostile text.

Usage: python benchmarks/redaction.py DATA_FOLDER
"""

import gzip
import json
import sys
import time
from pathlib import Path

from okl.base.text.secrets import redact

HOSTILE = [
    "password",
    'token="',
    "key=a",
    "key=(",
    "key=$",
    "pw=a.b(",
    "://a:",
    "curl ",
    "Ab1+",
    "eyJ",
    "sk-",
    "auth(a,",
    "$6$",
]


def texts_of(path):
    with gzip.open(path) as rows:
        for row in map(json.loads, rows):
            comment = row["payload"].get("comment") or {} if "payload" in row else row
            yield comment.get("diff_hunk") or ""
            yield from (each.get("body") or "" for each in comment.get("comments", [comment]))


def timed(texts):
    start = time.process_time()
    return [redact(text) for text in texts], time.process_time() - start


def main(folder):
    for path in [*sorted(folder.glob("history/*.gz")), folder / "threads.jsonl.gz"]:
        texts = sorted(set(texts_of(path)))
        redacted, seconds = timed(texts)
        lines = set(zip("\n".join(texts).split("\n"), "\n".join(redacted).split("\n"), strict=False))
        changed = sorted(before for before, after in lines if before != after)
        speed = sum(map(len, texts)) / seconds / 1e6
        print(f"{path.name}: {len(changed)} of {len(lines):,} distinct lines changed, {speed:.1f} MB/s")
        for line in changed:
            print(f"    {line.strip()[:150]}")
    for piece in HOSTILE:
        small, large = (timed([piece * (size // len(piece))])[1] for size in (20_000, 200_000))
        print(f"{piece!r} repeated: {small:.3f} s for 20 kB, {large:.3f} s for 200 kB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
