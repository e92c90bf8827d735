"""Ask GitHub what is new in a repository. Without webhooks this is the only way in; with them, a safety net.

Each repository has a timer of its own. Every request is conditional, so a quiet one costs no quota.
"""

import contextlib
from itertools import takewhile
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import select

from okl.base.errors import Forbidden, NotFound
from okl.base.times import DAY, HOUR, MINUTE
from okl.learn.github.feed import AREAS, Feed, Listed, can_push, time_of, timestamp
from okl.learn.github.people import LOOK_UP_ALL, READ_TRUSTED
from okl.learn.github.reverts import notice_reverts
from okl.platform.jobs.queue import BULK, LIVE, enqueue
from okl.platform.jobs.registry import every
from okl.platform.jobs.tables import Job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.inbox.handlers import Arrival
from okl.records.repos.registry import Described, note_repo
from okl.remote.github.client import PAGE_SIZE
from okl.remote.github.connection import link_of
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import PERSONAL, FollowedRepo

SYNC = "github.sync"
# GitHub's listings can show a change a little late.
OVERLAP = 2 * MINUTE
# Summaries cost a request for each pull request, which after a long absence could use up the quota.
_MOST_REVIEWED = 100
_NEWEST_FIRST = {"sort": "updated", "direction": "desc"}


class Cursor(NamedTuple):
    """The newest time that a listing has shown, and its first page's ETag."""

    at: float
    etag: str | None = None


class PushEvent(Struct):
    ref: str = ""


def branch_pushed(db: Db, event: PushEvent, arrival: Arrival) -> None:
    if event.ref == f"refs/heads/{arrival.repo.default_branch}" and link_of(db, arrival.repo.id):
        enqueue(db, SYNC, arrival.repo.id, priority=LIVE)


@every(HOUR, "github.revive")
def revive_failed_syncs(service: Service) -> None:
    """Each sync sets the next one's timer, so one that has failed would be its repository's last."""
    with service.write() as db:
        for key in db.scalars(select(Job.key).where(Job.name == SYNC, Job.run_at.is_(None))).all():
            enqueue(db, SYNC, key, at=db.now)


def pause_after(now: float, webhooks: bool, active_at: float, missed_at: float) -> float:
    """With webhooks, the pause grows for as long as none is found to have been lost."""
    is_busy = now - active_at < DAY
    if not webhooks:
        return MINUTE if is_busy else 5 * MINUTE
    return min(max((now - missed_at) / 4, MINUTE), 15 * MINUTE if is_busy else 2 * HOUR)


@repo_job(SYNC)
def sync(context: RepoContext, _: str) -> None:
    with context.service.read() as db:
        if (link := link_of(db, context.repo.id)) is None:
            return
    cursors, problem = dict(link.cursors), None
    try:
        _describe(context, link, cursors)
        _read_activity(context, link, cursors)
        _read_default_branch(context, cursors)
    except (NotFound, Forbidden, Rejected) as refusal:  # a job that failed would set no next timer
        problem = str(refusal)
    with context.write() as (db, repo):
        if link := link_of(db, repo.id):
            link.cursors, link.problem, link.synced_at = (
                cursors,
                problem,
                link.synced_at if problem else db.now,
            )
            active_at = max(_cursor(link, cursors, listing).at for listing in ("pulls", *AREAS))
            pause = pause_after(db.now, link.webhooks, active_at, link.missed_at)
            enqueue(db, SYNC, repo.id, at=db.now + pause, priority=LIVE)


def _describe(context: RepoContext, link: FollowedRepo, cursors: dict[str, Any]) -> None:
    reply = context.client.request("GET", "", etag=cursors.get("repo"))
    if reply.unchanged:
        return
    listed = reply.json()
    with context.write() as (db, repo):
        note_repo(db, msgspec.convert(listed, Described), max(db.now, repo.described_at))
        if link.installation_id == PERSONAL and link_of(db, repo.id):
            could_write, repo.connected = repo.connected, can_push(listed)
            if repo.connected and not could_write:
                enqueue(db, LOOK_UP_ALL, repo.id, priority=BULK)
    cursors["repo"] = reply.etag


def _read_activity(context: RepoContext, link: FollowedRepo, cursors: dict[str, Any]) -> None:
    """Pull requests are read last and fed first, so that every comment finds its own."""
    moved, comments = dict(cursors), {}
    for kind, area in AREAS.items():
        query = _NEWEST_FIRST | {"since": _day_of(link, moved, kind)}
        comments[kind] = _changes(context, link, moved, kind, f"/{area}/comments", query)
    pulls = _changes(context, link, moved, "pulls", "/pulls", _NEWEST_FIRST | {"state": "all"})
    reviewed = [pull["number"] for pull in pulls if time_of(pull) >= _cursor(link, cursors, "pulls").at]
    reviews = {
        number: list(context.client.each(f"/pulls/{number}/reviews")) for number in reviewed[-_MOST_REVIEWED:]
    }
    runs = [] if link.webhooks else _finished_runs(context, link, moved)
    with context.write() as (db, repo):
        feed = Feed(db, repo, link)
        feed.pulls(pulls)
        missed = sum(feed.comments(kind, listed) for kind, listed in comments.items())
        for number, listed in reviews.items():
            feed.reviews(number, listed)
        for run in runs:
            feed.event("workflow_run", "completed", {"workflow_run": run}, time_of(run), time_of(run))
        if missed and (stored := link_of(db, repo.id)):
            stored.missed_at = db.now
    cursors |= moved


def _changes(
    context: RepoContext,
    link: FollowedRepo,
    cursors: dict[str, Any],
    name: str,
    path: str,
    query: dict[str, str],
) -> list[Listed]:
    """Read a listing that has the newest first, down to its cursor, and move that. Oldest first."""
    cursor = _cursor(link, cursors, name)
    first = context.client.request("GET", path, query | {"per_page": PAGE_SIZE}, etag=cursor.etag)
    if first.unchanged:
        return []
    found = list(
        takewhile(lambda each: time_of(each) >= cursor.at - OVERLAP, context.client.items_from(first))
    )
    cursors[name] = list(Cursor(max([cursor.at, *map(time_of, found)]), first.etag))
    return found[::-1]


def _finished_runs(context: RepoContext, link: FollowedRepo, cursors: dict[str, Any]) -> list[Listed]:
    """Runs are listed by when they began, so only the latest page is looked at."""
    cursor = _cursor(link, cursors, "runs")
    try:
        query = {"status": "completed", "per_page": PAGE_SIZE}
        reply = context.client.request("GET", "/actions/runs", query, etag=cursor.etag)
    except (Forbidden, NotFound):  # a token need not cover Actions
        return []
    runs = [] if reply.unchanged else reply.json()["workflow_runs"]
    runs = sorted((run for run in runs if time_of(run) >= cursor.at - OVERLAP), key=time_of)
    cursors["runs"] = list(Cursor(max([cursor.at, *map(time_of, runs)]), reply.etag or cursor.etag))
    return runs


def _read_default_branch(context: RepoContext, cursors: dict[str, Any]) -> None:
    head, etag = cursors.get("commits", (None, None))
    with contextlib.suppress(Rejected):  # 409 for a repository without commits
        reply = context.client.request("GET", "/commits", {"per_page": PAGE_SIZE}, etag=etag)
        if reply.unchanged or not (commits := reply.json()):
            return
        shas = [commit["sha"] for commit in commits]
        new = commits[: shas.index(head) if head in shas else None]
        with context.write() as (db, repo):
            if new:
                enqueue(db, READ_TRUSTED, repo.id)
            notice_reverts(db, repo, new if head else [])
        cursors["commits"] = [shas[0], reply.etag]


def _cursor(link: FollowedRepo, cursors: dict[str, Any], name: str) -> Cursor:
    return Cursor(*cursors.get(name, [link.linked_at]))


def _day_of(link: FollowedRepo, cursors: dict[str, Any], name: str) -> str:
    """An address that stays the same all day keeps its ETag useful."""
    return timestamp((_cursor(link, cursors, name).at - OVERLAP) // DAY * DAY)
