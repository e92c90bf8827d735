"""Count the requests that a backfill of a recorded history takes, served by the fake GitHub.

    python -m benchmarks.backfill DATA/history/neovim.jsonl.gz

The recordings hold no merged files and no reactors' names. Asking for them costs a request all the same.
"""

import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec

from okl.records.inbox.recordings import read_recordings, unzipped
from okl.records.repos.trust import WRITERS
from tests.fake_github import FakeGitHub
from tests.fake_github.scene import Scene
from tests.support.harness import InProcess


def served(listed: dict[str, Any], **more: object) -> SimpleNamespace:
    """What the fake's routes need of a pull request or a comment."""
    return SimpleNamespace(**(listed | more), json=lambda: listed)


def load(github: FakeGitHub, path: Path) -> Any:
    repo = github.repo("acme/history")
    with path.open("rb") as file:
        for _, recorded in read_recordings(unzipped(file)):
            payload = msgspec.json.decode(recorded.payload)
            pull = payload.get("pull_request") or payload["issue"]
            if recorded.event == "pull_request":
                repo.pulls[pull["number"]] = served(
                    pull, files=[], reviews=[], head=repo.head, fork_point=repo.head
                )
            elif comment := payload.get("comment"):
                area = "issues" if recorded.event == "issue_comment" else "pulls"
                repo.comments[comment["id"]] = served(
                    comment, area=area, reactions=[], pull=repo.pulls[pull["number"]]
                )
                if user := comment["user"]:
                    github.people[user["login"]] = user
                    if comment["author_association"] in WRITERS:
                        repo.roles[user["login"]] = "write"
    return repo


def main(path: Path) -> None:
    github = FakeGitHub()
    repo = load(github, path)
    with tempfile.TemporaryDirectory() as home, InProcess(home) as okl:
        started, cpu = time.perf_counter(), time.process_time()
        okl.post("/github/token", {"url": github.url, "token": github.token()})
        okl.post("/github/add", {"repo": repo.full_name})
        okl.post("/backfill", {"repo": repo.full_name, "since": "2000-01-01T00:00:00Z"})
        Scene(okl, github, repo).settle()
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        print(
            okl.get("/backfill", repo=repo.full_name),
            okl.get("/repo", repo=repo.full_name)["lessons"],
            sep="\n",
        )
    kinds = Counter(
        re.sub(r"(?<=contents/).*|(?<=collaborators/)[^/]+|\d+", "*", seen.path) for seen in github.requests
    )
    for kind, count in kinds.most_common():
        print(f"{count:6,}  {kind}")
    print(f"{kinds.total():6,}  requests, {len(github.writes)} writes, {seconds:.0f} s, {cpu:.0f} s of CPU")
    github.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
