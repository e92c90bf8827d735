"""The code that a team has accepted, for backtests. It is only ever read as text."""

from collections.abc import Iterator, Sequence

from sqlalchemy import and_, select

from okl.base.diff import FileDiff, parse_hunks
from okl.base.errors import Invalid
from okl.engine.detectors.values import Sample
from okl.engine.gate.engine import in_scope
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.engine.gate.values import Detector
from okl.platform.store.session import Db
from okl.records.reviews.tables import Comment, Pull
from okl.remote.github.repo_client import RepoClient

_RECENT_HUNKS = 5000
_RECENT_PULLS = 50
_MOST_BRANCH_BYTES = 200 * 2**20


def merged_hunks(db: Db, repo_id: int) -> list[Sample]:
    """What the review comments of recently merged pull requests show, with no credentials needed."""
    rows = db.execute(
        select(Comment.pr, Comment.path, Comment.diff_hunk)
        .join(Pull, and_(Pull.repo_id == Comment.repo_id, Pull.number == Comment.pr))
        .where(Comment.repo_id == repo_id, Comment.github_id == Comment.thread_id, Comment.path != "")
        .where(Pull.state == "merged", ~Pull.reverted)
        .order_by(Comment.pr.desc(), Comment.github_id)
        .limit(_RECENT_HUNKS)
    )
    # Comments on one stretch of code each carry it from its start, so the longest holds the others.
    longest: dict[tuple[int, str, int], Sample] = {}
    for pr, path, diff_hunk in rows:
        try:
            hunks = parse_hunks(diff_hunk)
        except Invalid:
            continue
        for hunk in hunks:
            sample = Sample(path, "\n".join(hunk.new_lines()), pr, hunk.new_start)
            known = longest.setdefault((pr, path, hunk.new_start), sample)
            longest[pr, path, hunk.new_start] = max(known, sample, key=lambda each: len(each.text))
    return list(longest.values())


def branch_files(client: RepoClient, branch: str, detectors: Sequence[Detector]) -> Iterator[Sample]:
    """The text files of a branch that some detector looks at, less those that its settings exclude."""
    settings, left = gate_settings(client.file(SETTINGS_FILE, branch)), _MOST_BRANCH_BYTES
    for path, content in client.files(branch):
        if (left := left - len(content)) < 0:
            return
        if b"\0" not in content and any(in_scope(detectors, path)) and settings.watched([FileDiff(path, [])]):
            yield Sample(path, content.decode(errors="replace"))


def recent_merges(db: Db, repo_id: int) -> list[int]:
    merged = select(Pull.number).where(Pull.repo_id == repo_id, Pull.state == "merged", ~Pull.reverted)
    return list(db.scalars(merged.order_by(Pull.number.desc()).limit(_RECENT_PULLS)))


def changed_files(client: RepoClient, pulls: Sequence[int]) -> dict[int, list[FileDiff]]:
    return {
        pr: [FileDiff(file["filename"], [], "added") for file in client.each(f"/pulls/{pr}/files")]
        for pr in pulls
    }
