"""The way in, the list of repositories, and each one's overview."""

from app.dashboard.replies import Reply, done, last_repo, page, repo_path
from app.dashboard.request import REPO, PageRequest, get
from okl.admin.insights import figures
from okl.admin.triage.queues import queue_sizes
from okl.learn.ci.summary import frequent_failures
from okl.learn.github.backfill import progress_of
from okl.learn.reader.progress import reader_progress
from okl.records.access.principal import visible_repos
from okl.records.lessons.listing import state_counts, waiting_authors
from okl.remote.github.manifest import SET_UP_PAGE

_MOST_REPOS = 30
_DAYS = 30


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
def overview(request: PageRequest) -> Reply:
    with request.service.read() as db:
        repo = request.repo(db)
        curates = request.visitor.curates(repo.id)
        return page(
            request,
            "overview",
            repo,
            days=_DAYS,
            states=state_counts(db, repo.id),
            queues=queue_sizes(db, request.visitor.acting, repo.id) if curates else {},
            waiting=waiting_authors(db, repo.id),
            briefings=figures.briefings_given(db, repo.id, _DAYS),
            growth=figures.growth(db, repo.id),
            repeated=figures.most_repeated(db, repo.id),
            repeats=figures.repeats(db, repo.id),
            fates=figures.finding_fates(db, repo.id),
            frequent=frequent_failures(db, repo, days=_DAYS, limit=5),
            flaky=frequent_failures(db, repo, days=_DAYS, limit=5, flaky=True),
            reading=reader_progress(db, repo.id),
            backfill=progress_of(db, repo),
        )


routes = [home, repositories, overview]
