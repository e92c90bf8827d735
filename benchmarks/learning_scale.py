"""Does learning from one thread take longer in a larger store?

Usage: python -m benchmarks.learning_scale DATA_FOLDER

Neovim's first threads are learned, then copied with their points and keys until the store holds 10,000 and
100,000. Copies are the worst case, since they fill every key. At each size, unseen threads are timed.
"""

import statistics
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from sqlalchemy import func, insert, select

from okl.learn.threads.tables import PointKey
from okl.records.inbox.recordings import read_recordings, unzipped
from okl.records.inbox.replay import replay
from okl.records.lessons.tables import Source
from tests.support.harness import InProcess

SEED, TIMED = 3000, 300


def grow(okl, size):
    with okl.service.write() as db:
        originals = [
            dict(row) for row in db.execute(select(Source.__table__).where(Source.id <= 1000)).mappings()
        ]
        keys = {}
        for key, source_id in db.execute(
            select(PointKey.key, PointKey.source_id).where(PointKey.source_id <= 1000)
        ):
            keys.setdefault(source_id, []).append(key)
        pairs = list(
            zip(range(db.scalar(select(func.max(Source.id))) + 1, size + 1), cycle(originals), strict=False)
        )
        copies = [row | {"id": n, "key": f"copy{n}", "lesson_id": None, "pinned": True} for n, row in pairs]
        db.connection().execute(insert(Source), copies)
        copied_keys = [{"key": key, "source_id": n} for n, row in pairs for key in keys.get(row["id"], ())]
        db.connection().execute(insert(PointKey), copied_keys)


def milliseconds(okl, recording):
    started = time.perf_counter()
    replay(okl.service, [recording])
    okl.settle()
    return (time.perf_counter() - started) * 1000


def main(data):
    with Path(data, "history/neovim.jsonl.gz").open("rb") as file:
        recordings = list(read_recordings(unzipped(file)))
    first_comments = (
        each
        for each in recordings[SEED:]
        if b'"comment"' in (body := bytes(each[1].payload)) and b"in_reply_to_id" not in body
    )
    unseen = list(islice(first_comments, 2 * TIMED))
    with tempfile.TemporaryDirectory() as home, InProcess(home) as okl:
        replay(okl.service, recordings[:SEED])
        okl.settle()
        for turn, size in enumerate((10_000, 100_000)):
            grow(okl, size)
            times = [milliseconds(okl, each) for each in unseen[turn::2]]
            print(
                f"{size:7,} threads stored: {statistics.median(times):5.1f} ms from receipt to searchable (median)"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
