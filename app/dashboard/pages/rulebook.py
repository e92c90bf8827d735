"""The way in, the list of repositories, and each one's front page."""

from typing import Literal

from msgspec import Struct

from app.dashboard.replies import Reply, done, last_repo, page, repo_path
from app.dashboard.request import REPO, PageNumber, PageRequest, get
from okl.admin.insights.rulebook import held_back_by_trust, rules_by_place, selection_sizes
from okl.learn.github.backfill import progress_of
from okl.learn.reader.progress import reader_progress
from okl.records.access.principal import visible_repos
from okl.records.lessons.listing import state_counts
from okl.remote.github.manifest import SET_UP_PAGE

PAGE_SIZE = 200
_MOST_REPOS = 30


class RulebookQuery(Struct):
    show: Literal["all", "unapproved", "enforced", "documented", "outdated"] = "all"
    page: PageNumber = 1


@get("/")
def home(request: PageRequest) -> Reply:
    if repo := last_repo(request):
        return done(request, to=repo_path(repo))
    return done(request, to=SET_UP_PAGE if request.visitor.is_admin else "/repos")


@get("/repos")
def repositories(request: PageRequest) -> Reply:
    wanted = request.text("q").strip().lower()
    with request.service.read() as db:
        found = [repo for repo in visible_repos(db, request.visitor.reading) if wanted in repo.name.lower()]
        rows = [(repo, state_counts(db, repo.id)) for repo in found[:_MOST_REPOS]]
    return page(request, "repos", rows=rows, more=len(found) - len(rows))


@get(REPO)
def rulebook(request: PageRequest) -> Reply:
    asked = request.read(RulebookQuery)
    with request.service.read() as db:
        sizes = selection_sizes(db, (repo := request.repo(db)).id)
        return page(
            request,
            "rulebook",
            repo,
            asked=asked,
            sizes=sizes,
            places=rules_by_place(db, repo.id, asked.show, (asked.page - 1) * PAGE_SIZE, PAGE_SIZE),
            more=sizes[asked.show] > asked.page * PAGE_SIZE,
            waiting=held_back_by_trust(db, repo.id),
            reading=reader_progress(db, repo.id),
            backfill=progress_of(db, repo),
        )
