"""The changes that a team has accepted, as far as a server can see them. They are only ever read as text."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sqlalchemy import and_, select

from okl.base.diff import FileDiff, parse_hunks
from okl.base.errors import Invalid, NotFound
from okl.engine.detectors.history import MOST_FILES, AcceptedChange
from okl.engine.gate.engine import in_scope
from okl.engine.gate.settings import GateSettings
from okl.engine.gate.values import Detector
from okl.platform.store.session import Db
from okl.records.reviews.tables import Comment, Pull
from okl.remote.github.repo_client import RepoClient

_RECENT_HUNKS = 5000
_RECENT_PULLS = 50
_MOST_BRANCH_BYTES = 200 * 2**20
_BY_PEOPLE = (Pull.state == "merged") & ~Pull.reverted & ~Pull.author_is_bot


def merged_hunks(db: Db, repo_id: int) -> list[AcceptedChange]:
    """What the review comments of recently merged pull requests show, with no credentials needed."""
    rows = db.execute(
        select(Comment.pr, Comment.path, Comment.diff_hunk, Pull.merged_at)
        .join(Pull, and_(Pull.repo_id == Comment.repo_id, Pull.number == Comment.pr))
        .where(Comment.repo_id == repo_id, Comment.github_id == Comment.thread_id, Comment.path != "")
        .where(_BY_PEOPLE)
        .order_by(Comment.pr.desc(), Comment.github_id)
        .limit(_RECENT_HUNKS)
    )
    # Comments on one stretch of code each carry it from its start, so the longest holds the others.
    longest: dict[tuple[int, str, int], AcceptedChange] = {}
    for pr, path, diff_hunk, at in sorted(rows, key=lambda row: (-row.pr, len(row.diff_hunk))):
        with suppress(Invalid):
            for hunk in parse_hunks(diff_hunk):
                file = FileDiff(path, [hunk._replace(truncated=False)])
                longest[pr, path, hunk.new_start] = AcceptedChange(at or 0, [file], {}, pr, complete=False)
    return list(longest.values())


def as_whole(change: AcceptedChange) -> AcceptedChange:
    """Take a file's hunks for all of it, or the gate would seldom be sure that a line is code."""
    contents = {}
    for file in change.files:
        lines: list[str] = []
        for hunk in file.hunks:
            lines += [""] * min(hunk.new_start - 1 - len(lines), 100_000) + hunk.new_lines()
        contents[file.path] = "\n".join(lines) + "\n"
    return change._replace(contents=contents)


def recent_merges(db: Db, repo_id: int) -> dict[int, float]:
    merged = select(Pull.number, Pull.merged_at).where(Pull.repo_id == repo_id, _BY_PEOPLE)
    return {pr: at or 0 for pr, at in db.execute(merged.order_by(Pull.number.desc()).limit(_RECENT_PULLS))}


def merged_diffs(client: RepoClient, merges: dict[int, float]) -> Iterator[AcceptedChange]:
    """One request for each pull request."""
    for pr, at in merges.items():
        with suppress(Invalid, NotFound):
            entries = client.get(f"/pulls/{pr}/files", per_page=MOST_FILES)
            files = [
                FileDiff(
                    entry["filename"],
                    parse_hunks(entry.get("patch") or ""),
                    "added"
                    if entry["status"] == "added"
                    else "deleted"
                    if entry["status"] == "removed"
                    else "modified",
                )
                for entry in entries
            ]
            if len(files) < MOST_FILES:
                yield AcceptedChange(at, files, {}, pr)


def branch_files(
    client: RepoClient, branch: str, settings: GateSettings, detectors: Sequence[Detector]
) -> Iterator[tuple[str, str]]:
    """The text files of a branch that some detector looks at, less those that its settings exclude."""
    left = _MOST_BRANCH_BYTES
    for path, content in client.files(branch):
        if (left := left - len(content)) < 0:
            return
        if b"\0" not in content and any(in_scope(detectors, path)) and not settings.excludes(path):
            yield path, content.decode(errors="replace")
