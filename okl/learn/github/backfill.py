"""Learn from a repository's past, one page of a repository-wide listing per job, and in silence."""

import math
from datetime import datetime
from itertools import takewhile
from typing import Literal
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import select

from okl.base.errors import Forbidden, Invalid
from okl.base.times import DAY, moment
from okl.learn.github.deletions import look_for_missing
from okl.learn.github.feed import AREAS, Feed, Listed, as_pushed, time_of, timestamp
from okl.learn.github.summaries import MOST_IN_A_BACKFILL, PAST_SUMMARIES
from okl.learn.github.tallies import note_tallies
from okl.learn.github.thumbs import read_thumbs_on
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.tables import Job
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.commits import note_landed
from okl.remote.github.client import PAGE_SIZE, GitHubResponse
from okl.remote.github.connection import link_of
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_jobs import RepoContext, repo_job
from okl.remote.github.tables import Backfill, Installation

BACKFILL = "github.backfill"
# Pull requests come first, so that every comment finds its own.
STAGES = {
    "pulls": "pull requests",
    "review_comment": "review comments",
    "issue_comment": "general comments",
    "commits": "commits",
}
# Unasked, okl reads no further back than this: older advice is often out of date.
FIRST_SPAN = 730 * DAY


class Progress(Struct, frozen=True, kw_only=True):
    """`done` means that all has been read. Learning from it may go on for a while."""

    state: Literal["running", "waiting", "failed", "done"]
    stage: str
    fraction: float
    pulls: int
    comments: int
    requests: int
    since: datetime | None
    # The summaries of no more pull requests than this are read.
    summaries_limit: int = MOST_IN_A_BACKFILL
    resumes_at: datetime | None = None
    problem: str | None = None


def start_backfill(db: Db, repo: Repo, since: float | None = None) -> None:
    """Without `since`, an unfinished backfill goes on, and a new one reads everything."""
    if since is not None and since > db.now:
        raise Invalid(f"{moment(since):%Y-%m-%d} is in the future, so there is nothing to read since then.")
    known = db.get(Backfill, repo.id)
    if known is None or known.finished_at or since not in (None, known.since):
        _begin(db, repo, since or 0)
    enqueue(db, BACKFILL, repo.id, priority=BULK)


def backfill_on_link(db: Db, repo: Repo) -> None:
    """A repository that comes back needs only what happened since its last backfill."""
    known = db.get(Backfill, repo.id)
    if known is None or known.finished_at:
        _begin(db, repo, known.started_at if known else db.now - FIRST_SPAN)


def progress_of(db: Db, repo: Repo) -> Progress | None:
    if (backfill := db.get(Backfill, repo.id)) is None:
        return None
    stage = min(backfill.stage, len(STAGES) - 1)
    share = min(backfill.pages_read / backfill.pages_expected, 1)
    progress = Progress(
        state="done" if backfill.finished_at else "running",
        stage=list(STAGES.values())[stage],
        fraction=1 if backfill.finished_at else min((backfill.stage + share) / len(STAGES), 1),
        pulls=backfill.pulls,
        comments=backfill.comments,
        requests=backfill.requests,
        since=moment(backfill.since) if backfill.since else None,
    )
    return progress if backfill.finished_at else _with_hold_up(db, repo, progress)


def _with_hold_up(db: Db, repo: Repo, progress: Progress) -> Progress:
    job = db.scalar(select(Job).where(Job.name == BACKFILL, Job.key == str(repo.id)))
    if job is None or (link := link_of(db, repo.id)) is None:
        return replace(progress, state="failed", problem="The credentials no longer reach the repository.")
    if job.run_at is None:
        return replace(progress, state="failed", problem=job.error)
    if job.lease or job.run_at <= db.now:
        return progress
    problem = job.error or db.get_one(Installation, link.installation_id).problem
    problem = problem or "The rest of this hour's requests are kept for live events."
    return replace(progress, state="waiting", resumes_at=moment(job.run_at), problem=problem)


def _begin(db: Db, repo: Repo, since: float) -> None:
    backfill = Backfill(repo_id=repo.id, since=since, started_at=db.now, finished_at=None)
    backfill.pulls = backfill.comments = backfill.requests = 0
    _enter(backfill, 0)
    db.merge(backfill)


def _enter(backfill: Backfill, stage: int) -> None:
    backfill.stage, backfill.position, backfill.page = stage, backfill.since, 1
    backfill.pages_read, backfill.pages_expected = 0, 1


@repo_job(BACKFILL)
def read_next_page(context: RepoContext, _: str) -> None:
    with context.service.read() as db:
        seen = db.get(Backfill, context.repo.id)
    if seen is None or seen.finished_at:
        return
    kind = list(STAGES)[seen.stage]
    page, reply = _fetch(context, seen, kind)
    wanted = [each for each in page if kind == "commits" or time_of(each) >= seen.since]
    has_more = bool(reply and reply.link("next") and len(wanted) == len(page))
    with context.write() as (db, repo):
        backfill, link = db.get_one(Backfill, repo.id), link_of(db, repo.id)
        if link is None or _place(backfill) != _place(seen):  # begun anew, or another worker read this page
            return
        feed = Feed(db, repo, link, history=True)
        if kind == "pulls":
            feed.pulls(wanted)
            backfill.pulls += len(wanted)
        elif kind == "commits":
            note_landed(db, repo, map(as_pushed, wanted), live=False)
        else:
            feed.comments(kind, wanted)
            note_tallies(db, repo, kind, wanted)
            read_thumbs_on(db, repo, kind, [comment["id"] for comment in wanted])
            _count_comments(backfill, wanted)
            start = time_of(page[0]) if page and backfill.page > 1 else backfill.position
            look_for_missing(db, repo, kind, page, start, time_of(page[-1]) if has_more else math.inf)
        backfill.requests += context.client.request_count
        if reply and has_more:
            _turn_page(backfill, reply, page[-1] if kind in AREAS else None)
        else:
            _enter(backfill, backfill.stage + 1)
        if backfill.stage == len(STAGES):
            backfill.finished_at = db.now
            enqueue(db, PAST_SUMMARIES, repo.id, priority=BULK)
        else:
            enqueue(db, BACKFILL, repo.id, priority=BULK)


def _fetch(context: RepoContext, backfill: Backfill, kind: str) -> tuple[list[Listed], GitHubResponse | None]:
    since = {"since": timestamp(backfill.position)}
    if kind == "pulls":  # this listing has no `since`
        return _whole_page(
            context, backfill, "/pulls", {"sort": "updated", "state": "all", "direction": "desc"}
        )
    if kind in AREAS:
        oldest_first = {"sort": "updated", "direction": "asc"}
        return _whole_page(context, backfill, f"/{AREAS[kind]}/comments", oldest_first | since)
    try:
        return _whole_page(context, backfill, "/commits", since)
    except (Forbidden, Rejected):  # the token does not cover contents, or there are no commits
        return [], None


def _whole_page(
    context: RepoContext, backfill: Backfill, path: str, query: dict[str, str]
) -> tuple[list[Listed], GitHubResponse]:
    """Its items, in several requests if GitHub manages only small pages, and the last answer."""
    client = context.client
    reply = client.page(path, {**query, "page": backfill.page})
    items, in_pieces = reply.json(), client.page_size(path) < PAGE_SIZE
    while in_pieces and len(items) < PAGE_SIZE and (following := client.next_page(reply)):
        reply = following
        items += reply.json()
    return items, reply


def _count_comments(backfill: Backfill, page: list[Listed]) -> None:
    unseen = takewhile(lambda comment: comment["id"] != backfill.last_comment_id, reversed(page))
    backfill.comments += sum("/pull/" in comment["html_url"] for comment in unseen)
    backfill.last_comment_id = page[-1]["id"] if page else None


def _turn_page(backfill: Backfill, reply: GitHubResponse, last_comment: Listed | None) -> None:
    """Comments go on by time: page numbers shift when one is edited, and GitHub refuses very high ones."""
    last_page = int(parse_qs(urlsplit(reply.link("last") or "").query).get("page", [0])[0])
    backfill.pages_read += 1
    backfill.pages_expected = backfill.pages_read + max(last_page - backfill.page, 1)
    position = time_of(last_comment) - 1 if last_comment else 0
    if position > backfill.position:
        backfill.position, backfill.page = position, 1
    else:
        backfill.page += 1


def _place(backfill: Backfill) -> tuple[float, ...]:
    return backfill.started_at, backfill.stage, backfill.position, backfill.page
