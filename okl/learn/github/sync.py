"""Ask GitHub what is new in a repository. Without webhooks this is the only way in; with them, a safety net.

Each repository has a timer of its own. Every request is conditional, so a quiet one costs little quota.
"""

from typing import NamedTuple

import msgspec
from sqlalchemy import select

from okl.base.errors import Forbidden, NotFound, Unavailable
from okl.base.times import DAY, HOUR, MINUTE
from okl.learn.github.feed import AREAS, can_push
from okl.learn.github.listings import QUEUE_BRANCHES, READERS, Poll
from okl.learn.github.people import LOOK_UP_ALL
from okl.platform.jobs.queue import BULK, LIVE, enqueue
from okl.platform.jobs.registry import every
from okl.platform.jobs.tables import Job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.inbox.handlers import Arrival
from okl.records.repos.registry import Described, note_repo
from okl.records.reviews.new_code import Push
from okl.records.reviews.pulls import follow_new_trunks
from okl.remote.github.connection import link_of
from okl.remote.github.errors import CredentialsRefused, RateLimited, Rejected
from okl.remote.github.repo_jobs import OUTAGE_PAUSE, RepoContext, repo_job
from okl.remote.github.tables import PERSONAL

SYNC = "github.sync"
# Among the cursors: the `Trouble` of each listing that fails.
FAILING = "failing"
_LONGEST_BACKOFF = 30 * MINUTE
_REFUSALS = (NotFound, Forbidden, Rejected)


class Trouble(NamedTuple):
    pause: float
    until: float
    problem: str


def branch_pushed(db: Db, event: Push, arrival: Arrival) -> None:
    if (link := link_of(db, arrival.repo.id)) is None:
        return
    is_queued = link.installation_id == PERSONAL and event.ref.startswith(QUEUE_BRANCHES)
    if is_queued or event.ref == f"refs/heads/{arrival.repo.default_branch}":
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
    poll = Poll(context, link, dict(link.cursors))
    try:
        _describe(poll)
    except _REFUSALS as refusal:  # a job that failed would set no next timer
        failing, problem = {}, str(refusal)
    else:
        failing = {name: trouble for name in READERS if (trouble := _read(poll, name))}
        problem = " ".join(trouble.problem for trouble in failing.values())
    with context.write() as (db, repo):
        if link := link_of(db, repo.id):
            link.cursors = poll.cursors | {FAILING: {name: list(each) for name, each in failing.items()}}
            link.problem, link.synced_at = problem or None, link.synced_at if problem else db.now
            active_at = max(poll.cursor(listing).at for listing in ("pulls", *AREAS))
            next_at = db.now + pause_after(db.now, link.webhooks, active_at, link.missed_at)
            enqueue(
                db,
                SYNC,
                repo.id,
                at=min([next_at, *(each.until for each in failing.values())]),
                priority=LIVE,
            )


def _read(poll: Poll, name: str) -> Trouble | None:
    """A listing that fails holds up no other, and is asked for less and less often."""
    now, earlier = poll.context.service.clock(), Trouble(*poll.cursors.get(FAILING, {}).get(name, (0, 0, "")))
    if now < earlier.until:
        return earlier
    try:
        READERS[name](poll)
    except (RateLimited, CredentialsRefused):
        raise
    except (Unavailable, *_REFUSALS) as error:
        pause = min(max(2 * earlier.pause, OUTAGE_PAUSE), _LONGEST_BACKOFF)
        return Trouble(pause, now + pause, f"The {name} cannot be read. {str(error).rstrip('.')}.")
    return None


def _describe(poll: Poll) -> None:
    reply = poll.context.client.request("GET", "", etag=poll.cursors.get("repo"))
    if reply.unchanged:
        return
    listed = reply.json()
    with poll.context.write() as (db, repo):
        note_repo(db, msgspec.convert(listed, Described), max(db.now, repo.described_at))
        follow_new_trunks(db, repo, live=False)  # it may have a new default branch
        if poll.link.installation_id == PERSONAL and link_of(db, repo.id):
            could_write, repo.connected = repo.connected, can_push(listed)
            if repo.connected and not could_write:
                enqueue(db, LOOK_UP_ALL, repo.id, priority=BULK)
    poll.cursors["repo"] = reply.etag
