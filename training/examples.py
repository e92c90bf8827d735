"""The labelled threads: the given ones, and those named in labels.csv."""

import csv
import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from msgspec import Struct

from okl.base.text.sanitise import clean_prose
from okl.engine.threads.thread import Remark, Thread

FOLDS = 8
# Our labels are softened by how often they agreed with the given ones on a blind sample.
_TARGETS = {"lesson": 0.93, "maybe": 0.5, "no": 0.04}

Row = dict[str, Any]


class Example(Struct, frozen=True):
    thread: Thread
    target: float
    repo: str
    fold: int
    # "clustered" or "unfiltered" for a given label; None for one of ours, which is never evaluated on.
    sample: str | None


def examples(data: Path) -> list[Example]:
    with Path(__file__).with_name("labels.csv").open(newline="") as file:
        ours = {int(row["id"]): _TARGETS[row["label"]] for row in csv.DictReader(file)}
    found = [
        _example(row, float(row["label"] == "lesson"), row["sample"])
        for row in _rows(data / "threads.jsonl.gz")
    ]
    for row in [*_ranking_threads(data), *_history_threads(data)]:
        if row["id"] in ours:
            found.append(_example(row, ours.pop(row["id"]), None))
    return found


def _example(row: Row, target: float, sample: str | None) -> Example:
    remarks = tuple(Remark(comment["author"], clean_prose(comment["body"])) for comment in row["comments"])
    thread = Thread(remarks=remarks, pr_author=row["pr_author"], path=row["path"], diff_hunk=row["diff_hunk"])
    # Neovim is over a third of the data, so it has a fold to itself.
    repo = row["repo"].lower()
    fold = 0 if repo == "neovim/neovim" else 1 + crc32(repo.encode()) % (FOLDS - 1)
    return Example(thread, target, repo, fold, sample)


def _rows(file: Path) -> Iterator[Row]:
    with gzip.open(file) as lines:
        yield from map(json.loads, lines)


def _ranking_threads(data: Path) -> Iterator[Row]:
    for repo in _rows(data / "ranking.jsonl.gz"):
        for row in repo["past"] + repo["later"]:
            authors = [comment["author"] for comment in row["comments"]]
            first_to_answer = next((author for author in authors if author != authors[0]), "")
            yield row | {
                "repo": repo["repo"],
                "diff_hunk": "\n".join(row["lines"]),
                "pr_author": first_to_answer,
            }


def _history_threads(data: Path) -> Iterator[Row]:
    for file in sorted(data.glob("history/*.jsonl.gz")):
        threads: dict[int, Row] = {}
        for payload in (
            row["payload"] for row in _rows(file) if row["event"] == "pull_request_review_comment"
        ):
            comment = payload["comment"]
            facts = {"repo": payload["repository"]["full_name"], "pr_author": _login(payload["pull_request"])}
            thread = threads.setdefault(comment.get("in_reply_to_id") or comment["id"], comment | facts)
            thread.setdefault("comments", []).append({"author": _login(comment), "body": comment["body"]})
        yield from threads.values()


def _login(item: Row) -> str:
    return str(item["user"]["login"]) if item["user"] else "ghost"
