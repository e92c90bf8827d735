"""Whether okl is worth keeping, and the things behind each figure."""

from typing import Literal

from msgspec import Struct

from app.dashboard.replies import Reply, page
from app.dashboard.request import REPO, PageNumber, PageRequest, get
from okl.admin.insights import figures
from okl.base.text.sanitise import clean_code
from okl.learn.ci.summary import frequent_failures
from okl.serve.briefing.stats import RECENT_DAYS, stats_of

PAGE_SIZE = 100
_FIRST_FEW = 5
_LISTS = {
    "repeats": figures.repeats,
    "findings": figures.findings,
    "briefings": figures.briefings,
    "backtests": figures.backtests,
    "failures": figures.failures,
}


class CountedQuery(Struct):
    what: Literal["repeats", "findings", "briefings", "backtests", "failures"] = "repeats"
    which: str = ""
    page: PageNumber = 1


class GroupQuery(Struct):
    group: Literal["still_repeated", "stopped", "too_early", "failed", "repeated"] = "repeated"
    page: PageNumber = 1


@get(f"{REPO}/overview")
def overview(request: PageRequest) -> Reply:
    with request.service.read() as db:
        repo = request.repo(db)
        return page(
            request,
            "overview",
            repo,
            stats=stats_of(db, repo.id, _FIRST_FEW),
            repeats=figures.repeats_over_time(db, repo),
            frequent=frequent_failures(db, repo, days=RECENT_DAYS, limit=_FIRST_FEW),
            flaky=frequent_failures(db, repo, days=RECENT_DAYS, limit=_FIRST_FEW, flaky=True),
        )


@get(f"{REPO}/overview/points")
def points(request: PageRequest) -> Reply:
    asked = request.read(GroupQuery)
    with request.service.read() as db:
        repo = request.repo(db)
        group = getattr(stats_of(db, repo.id, end := asked.page * PAGE_SIZE), asked.group)
    return page(
        request, "points", repo, asked=asked, items=group.items[end - PAGE_SIZE :], more=group.count > end
    )


@get(f"{REPO}/overview/counted")
def counted(request: PageRequest) -> Reply:
    asked = request.read(CountedQuery, which=clean_code(request.text("which")))
    end = asked.page * PAGE_SIZE
    with request.service.read() as db:
        repo = request.repo(db)
        rows = _LISTS[asked.what](db, repo, asked.which, slice(end - PAGE_SIZE, end + 1))
    more = len(rows) > PAGE_SIZE
    return page(request, "counted", repo, asked=asked, rows=rows[:PAGE_SIZE], more=more, days=RECENT_DAYS)
