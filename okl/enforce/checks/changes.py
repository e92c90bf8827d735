"""Fetch the change that a check judges, and say what GitHub left out of it."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import quote

import msgspec
from msgspec import Struct

from okl.base.diff import FileDiff, Status, parse_hunks
from okl.base.errors import NotFound
from okl.base.text.languages import language_of
from okl.engine.ci.fixes import MOST_COMPARED_FILES
from okl.engine.gate.backports import picks_in
from okl.engine.gate.engine import Engine
from okl.platform.jobs.registry import Later
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_client import RepoClient
from okl.remote.github.repo_jobs import RepoContext

_AFTER_A_PUSH = 5  # seconds
# Each whole file costs a request. The others are judged by their hunks.
MOST_WHOLE_FILES = 100
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_STATUSES: dict[str, Status] = {
    "added": "added",
    "removed": "deleted",
    "renamed": "renamed",
    "copied": "copied",
}


class GitHubChange(Struct, frozen=True):
    """`withheld` are files whose diff GitHub found too large. `complete` says that it listed every file."""

    head_sha: str
    base: str
    files: list[FileDiff]
    withheld: list[str]
    complete: bool


class _Entry(Struct):
    filename: str
    status: str
    additions: int = 0
    sha: str | None = None
    patch: str | None = None
    previous_filename: str | None = None


def pull_change(context: RepoContext, number: int) -> GitHubChange | None:
    """None if GitHub has deleted it, as spam for instance. The job waits if a push overtakes the listing."""
    client, entries = context.client, []
    try:
        pull = client.get(f"/pulls/{number}")
    except NotFound:
        return None
    try:
        for entry in client.each(f"/pulls/{number}/files"):
            entries.append(entry)
        complete = len(entries) >= pull["changed_files"]
    except Rejected:  # for a huge diff; what was listed until then is still judged
        complete = False
    if client.get(f"/pulls/{number}")["head"]["sha"] != pull["head"]["sha"]:
        raise Later(context.service.clock() + _AFTER_A_PUSH)
    return _change(pull["head"]["sha"], pull["base"]["ref"], entries, complete)


def compared_change(client: RepoClient, base_sha: str, head_sha: str, base_ref: str) -> GitHubChange:
    try:
        entries = client.get(f"/compare/{quote(base_sha)}...{head_sha}")["files"]
    except Rejected:
        return _change(head_sha, base_ref, [], complete=False)
    return _change(head_sha, base_ref, entries, len(entries) < MOST_COMPARED_FILES)


def whole_files(client: RepoClient, change: GitHubChange, engine: Engine) -> dict[str, str]:
    wanted = [file.path for file in change.files if engine.wants(file)][:MOST_WHOLE_FILES]
    return {path: text for path in wanted if (text := client.file(path, change.head_sha)) is not None}


def backport_sources(client: RepoClient, change: GitHubChange, branch: str) -> list[str]:
    """The branch, and those of its commits that `cherry-pick -x` names."""
    sources = [branch]
    with suppress(NotFound, Rejected):
        commits = client.get(f"/compare/{quote(change.base)}...{change.head_sha}")["commits"]
        for pick in picks_in("\n".join(each["commit"]["message"] for each in commits)):
            if client.get(f"/compare/{quote(branch)}...{pick}", per_page=1)["ahead_by"] == 0:
                sources.append(pick)
    return sources


def _change(head_sha: str, base: str, listed: Sequence[object], complete: bool) -> GitHubChange:
    entries = msgspec.convert(listed, list[_Entry])
    withheld = [entry.filename for entry in entries if _is_withheld(entry)]
    return GitHubChange(head_sha, base, [_file(entry) for entry in entries], withheld, complete)


def _file(entry: _Entry) -> FileDiff:
    status = _STATUSES.get(entry.status, "modified")
    return FileDiff(entry.filename, parse_hunks(entry.patch or ""), status, entry.previous_filename)


def _is_withheld(entry: _Entry) -> bool:
    if entry.patch is not None or entry.status == "removed":
        return False
    # Past some size GitHub stops counting lines, and only its name tells source from a binary file.
    rewritten = entry.status in ("added", "modified") and entry.sha != _EMPTY_BLOB
    return entry.additions > 0 or (rewritten and language_of(entry.filename) is not None)
