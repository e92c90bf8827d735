"""Learn from the first 60% of nvim-lspconfig's history, and see which later repeats the gate and `okl review` catch.

    OKL_LLM_COMMAND=... JUDGE=... python -m benchmarks.review DATA CHECKOUT WORK

The hunks on which known points were raised again are put into one change. A repeat is caught by a finding in its
hunk, of a lesson that was learned from one of that point's earlier threads. CHECKOUT only lets scopes follow moved
folders: no reader sees it. WORK/okl is the home that it learns into.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.judging import judged_yes, okl
from okl.cli.options import connect
from okl.cli.servers import local_store

REPO, SHARE_LEARNED = "neovim/nvim-lspconfig", 0.6
_LINES_APART = 10_000  # between two hunks of one file, so that a finding's line tells its hunk
_RIGHT = (
    "does the code at `line` of its `hunk` really break the `rule`, so that a maintainer who holds that rule would "
    "ask for a change there? Judge strictly. A hunk may end in the middle of its file."
)


class Shown(NamedTuple):
    path: str
    start: int
    lines: list[str]
    is_new: bool
    threads: set[int]

    def holds(self, finding: dict[str, Any]) -> bool:
        return finding["path"] == self.path and 0 <= finding["line"] - self.start < len(self.lines)

    def diff(self) -> str:
        old, new = (sum(line[0] != mark for line in self.lines) for mark in "+-")
        head = f"diff --git a/{self.path} b/{self.path}\n"
        head += "new file mode 100644\n--- /dev/null" if self.is_new else f"--- a/{self.path}"
        place = f"@@ -{0 if self.is_new else self.start},{old} +{self.start},{new} @@"
        return "\n".join([head, f"+++ b/{self.path}", place, *self.lines, ""])

    def numbered(self) -> list[str]:
        return [f"{at}: {line}" for at, line in enumerate((x for x in self.lines if x[0] != "-"), self.start)]


def comments_in(deliveries: list[str]) -> dict[int, dict[str, Any]]:
    payloads = (json.loads(line)["payload"] for line in deliveries)
    return {
        each["comment"]["id"]: each["comment"] | {"pr": each["pull_request"]["number"]}
        for each in payloads
        if "diff_hunk" in each.get("comment", {})
    }


def hunks_of(comments: list[dict[str, Any]]) -> list[Shown]:
    """A comment's hunk ends at its line, so one that begins a longer one on the same pull request is left to that."""
    shown, origins, copies = list[Shown](), list[tuple[int, str]](), Counter[str]()
    for comment in sorted(comments, key=lambda each: (-len(each["diff_hunk"]), each["id"])):
        head, *lines = (line or " " for line in comment["diff_hunk"].split("\n") if not line.startswith("\\"))
        path, origin = comment["path"], (comment["pr"], comment["path"])
        same = (
            h
            for h, its in zip(shown, origins, strict=True)
            if its == origin and h.lines[: len(lines)] == lines
        )
        if longer := next(same, None):
            longer.threads.add(comment["id"])
        elif lines:
            is_new, copy = head.startswith("@@ -0,0"), copies[path]
            copies[path] += 1
            start = int(head.split("+")[1].split()[0].split(",")[0])
            if is_new and copy:
                path = str(Path(path).with_stem(f"{Path(path).stem}{copy}"))
            shown.append(
                Shown(path, start + copy * _LINES_APART * (not is_new), lines, is_new, {comment["id"]})
            )
            origins.append(origin)
    return sorted(shown, key=lambda each: (each.path, each.start))


def as_it_was(checkout: Path, comments: dict[int, dict[str, Any]], work: Path) -> Path:
    """A clone whose default branch ends at the last of the comments."""

    def git(*arguments: object) -> str:
        return subprocess.check_output(["git", "-C", clone, *map(str, arguments)], text=True).strip()

    if not (clone := work / "checkout").exists():
        subprocess.run(["git", "clone", "--quiet", checkout, clone], check=True)
        last = max(each["created_at"] for each in comments.values())
        git("reset", "--hard", git("rev-list", "-1", "--first-parent", f"--before={last}", "HEAD"))
        git("remote", "remove", "origin")
        git("remote", "add", "origin", f"https://code.example/{REPO}")
    return clone


def main(data: Path, checkout: Path, work: Path) -> None:
    os.environ["OKL_HOME"] = str(work / "okl")
    work.mkdir(exist_ok=True)
    with gzip.open(data / "history/lspconfig.jsonl.gz", "rt") as file:
        deliveries = file.readlines()
    cut = int(len(deliveries) * SHARE_LEARNED)
    (first := work / "first.jsonl").write_text("".join(deliveries[:cut]))
    early, later = comments_in(deliveries[:cut]), comments_in(deliveries[cut:])
    points = [
        set(each["threads"]) for each in json.loads((data / "repeats/lspconfig.json").read_text())["points"]
    ]
    # Nothing is known from a pull request until it has merged.
    pulls = (json.loads(line)["payload"].get("pull_request", {}) for line in deliveries[:cut])
    merged = {pull["number"] for pull in pulls if pull.get("merged") or pull.get("merged_at")}
    repeats = {
        thread: point & early.keys()
        for point in points
        for thread in point & (later.keys() - early.keys())
        if any(early[each]["pr"] in merged for each in point & early.keys())
    }
    hunks = hunks_of([later[thread] for thread in repeats])
    (change := work / "later.diff").write_text("".join(hunk.diff() for hunk in hunks))

    okl("learn", "--from", first, "--with", "command", "--yes", cwd=as_it_was(checkout, early, work))
    shutil.copytree(work / "okl", work / "okl-at-the-cut", dirs_exist_ok=True)
    okl("learn", "--from", first, "--with", "none", "--yes", cwd=checkout)
    with local_store(learns=True, may_create=True) as store:
        connect(REPO).get("/whoami")
        if store.server:  # the gate does not fall back on the store by itself
            os.environ["OKL_URL"], os.environ["OKL_TOKEN"] = store.server
        client = connect(REPO)
        given = ("--diff", change, "--repo", REPO, "--json")
        detected = json.loads(okl("gate", *given, cwd=work, exits=(0, 1)))["findings"]
        reviewed = json.loads(okl("review", *given, "--with", "command", cwd=work))["findings"]
        sources = {
            rule["id"]: {source["comment_id"] for source in client.get(f"/lessons/{rule['id']}")["sources"]}
            for rule in client.get("/rulebook", repo=REPO)
        }

    def caught(findings: list[dict[str, Any]]) -> int:
        return sum(
            any(
                hunk.holds(found) and sources.get(found["lesson_id"], set()) & repeats[thread]
                for found in findings
            )
            for hunk in hunks
            for thread in hunk.threads
        )

    known = sum(not each.isdisjoint(set().union(*sources.values())) for each in repeats.values())
    print(f"{len(repeats)} repeats in {len(hunks)} hunks; {known} have a lesson")
    print(
        f"Caught: detectors {caught(detected)}, review {caught(reviewed)}, both {caught(detected + reviewed)}",
        flush=True,
    )
    places = [next(at for at, hunk in enumerate(hunks) if hunk.holds(found)) for found in reviewed]
    items = [
        {"hunk": at, "line": found["line"], "rule": found["title"]}
        for at, found in zip(places, reviewed, strict=True)
    ]
    code = [{"hunk": at, "path": hunks[at].path, "lines": hunks[at].numbered()} for at in sorted(set(places))]
    print(f"Right: {len(judged_yes(_RIGHT, items, hunks=code))} of the review's {len(reviewed)} findings")


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
