"""What one poll of a repository reads. Each reader feeds the inbox, and only then moves its cursor."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from okl.base.errors import Forbidden, NotFound
from okl.base.times import DAY, MINUTE
from okl.learn.github.feed import AREAS, Feed, Listed, as_pushed, time_of, timestamp
from okl.learn.github.people import READ_TRUSTED
from okl.learn.github.reverts import notice_reverts
from okl.learn.github.summaries import read_summaries_of
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.settings import settings_of
from okl.records.reviews.commits import note_landed
from okl.remote.github.connection import link_of
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_jobs import RepoContext
from okl.remote.github.tables import FollowedRepo

# GitHub's listings can show a change a little late.
OVERLAP = 2 * MINUTE
QUEUE_BRANCHES = "refs/heads/gh-readonly-queue/"
_QUEUED = re.compile(re.escape(QUEUE_BRANCHES) + r"(.+)/pr-\d+-[0-9a-f]+")
_NEWEST_FIRST = {"sort": "updated", "direction": "desc"}


class Cursor(NamedTuple):
    """The newest time that a listing has shown, and its first page's ETag."""

    at: float
    etag: str | None = None


@dataclass(frozen=True)
class Poll:
    context: RepoContext
    link: FollowedRepo
    cursors: dict[str, Any]

    def cursor(self, name: str) -> Cursor:
        return Cursor(*self.cursors.get(name, [self.link.linked_at]))

    @contextlib.contextmanager
    def feeding(self) -> Iterator[tuple[Db, Feed]]:
        with self.context.write() as (db, repo):
            yield db, Feed(db, repo, self.link)


def _read_pulls(poll: Poll) -> None:
    pulls, moved = _changes(poll, "pulls", "/pulls", {"state": "all"})
    if pulls:
        with poll.feeding() as (db, feed):
            feed.pulls(pulls)
            changed = [pull["number"] for pull in pulls if time_of(pull) >= poll.cursor("pulls").at]
            read_summaries_of(db, poll.context.repo, changed)
    poll.cursors["pulls"] = list(moved)


def _read_comments(poll: Poll, kind: str) -> None:
    # An address that stays the same all day keeps its ETag useful.
    day = timestamp((poll.cursor(kind).at - OVERLAP) // DAY * DAY)
    comments, moved = _changes(poll, kind, f"/{AREAS[kind]}/comments", {"since": day})
    if comments:
        with poll.feeding() as (db, feed):
            if feed.comments(kind, comments) and (link := link_of(db, poll.link.repo_id)):
                link.missed_at = db.now
    poll.cursors[kind] = list(moved)


def _changes(poll: Poll, name: str, path: str, query: dict[str, str]) -> tuple[list[Listed], Cursor]:
    """Read a listing down to its cursor. Gives the oldest first, and the next cursor."""
    cursor, client = poll.cursor(name), poll.context.client
    first = client.page(path, _NEWEST_FIRST | query, cursor.etag)
    if first.unchanged:
        return [], cursor
    found = list(takewhile(lambda each: time_of(each) >= cursor.at - OVERLAP, client.items_from(first)))
    return found[::-1], Cursor(max([cursor.at, *map(time_of, found)]), first.etag)


def _read_runs(poll: Poll) -> None:
    """Runs are listed by when they began, so only the latest page is looked at."""
    if poll.link.webhooks:
        return
    cursor = poll.cursor("runs")
    with contextlib.suppress(Forbidden, NotFound):  # a token need not cover Actions
        reply = poll.context.client.page("/actions/runs", {"status": "completed"}, cursor.etag)
        if reply.unchanged:
            return
        runs = [run for run in reply.json()["workflow_runs"] if time_of(run) >= cursor.at - OVERLAP]
        with poll.feeding() as (_, feed):
            for run in sorted(runs, key=time_of):
                feed.event("workflow_run", "completed", {"workflow_run": run}, time_of(run), time_of(run))
        poll.cursors["runs"] = list(Cursor(max([cursor.at, *map(time_of, runs)]), reply.etag))


def _read_default_branch(poll: Poll) -> None:
    head, etag = poll.cursors.get("commits", (None, None))
    with contextlib.suppress(Rejected):  # 409 for a repository without commits
        reply = poll.context.client.page("/commits", {}, etag)
        if reply.unchanged or not (latest := reply.json()):
            return
        new = list(takewhile(lambda commit: commit["sha"] != head, latest))
        # The listing goes by date, so what a merge brought can lie behind the last head.
        if head and (len(new) == len(latest) or any(len(commit["parents"]) > 1 for commit in new)):
            with contextlib.suppress(NotFound):  # after a forced push
                new = list(poll.context.client.each(f"/compare/{head}...{latest[0]['sha']}", "commits"))[::-1]
        with poll.context.write() as (db, repo):
            if latest[0]["sha"] != head:
                enqueue(db, READ_TRUSTED, repo.id)
            note_landed(db, repo, map(as_pushed, new), live=bool(head))
            notice_reverts(db, repo, new if head else [])
        poll.cursors["commits"] = [latest[0]["sha"], reply.etag]


def _read_merge_queue(poll: Poll) -> None:
    """Only an App with webhooks is told of a merge group, but each has a branch that anyone can list."""
    repo = poll.context.repo
    if not (repo.connected and settings_of(repo).check_runs):
        return
    with contextlib.suppress(Rejected):  # 409 for a repository without commits
        path = f"/git/matching-refs/{QUEUE_BRANCHES.removeprefix('refs/').rstrip('/')}"
        reply = poll.context.client.request("GET", path, etag=poll.cursors.get("queue"))
        if reply.unchanged:
            return
        with poll.feeding() as (db, feed):
            for branch in reply.json():
                if queued := _QUEUED.fullmatch(branch["ref"]):
                    group = {"head_sha": branch["object"]["sha"], "base_ref": queued[1]}
                    feed.event("merge_group", "checks_requested", {"merge_group": group}, db.now, db.now)
        poll.cursors["queue"] = reply.etag


# Pull requests come first, so that comments find their own.
READERS: dict[str, Callable[[Poll], None]] = {
    "pull requests": _read_pulls,
    "review comments": lambda poll: _read_comments(poll, "review_comment"),
    "general comments": lambda poll: _read_comments(poll, "issue_comment"),
    "CI runs": _read_runs,
    "commits": _read_default_branch,
    "merge groups": _read_merge_queue,
}
