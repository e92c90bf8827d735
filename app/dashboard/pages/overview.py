"""The way in, the list of repositories, and each one's overview."""

from app.dashboard.replies import Reply, done, last_repo, page, repo_path
from app.dashboard.visit import REPO, Visit, shows
from okl.access.principal import visible_repos
from okl.ci.summary import frequent_failures
from okl.github.backfill import progress_of
from okl.github.manifest import SET_UP_PAGE
from okl.insights import figures
from okl.lessons.listing import state_counts, waiting_authors
from okl.triage.queues import queue_sizes

_MOST_REPOS = 30
_DAYS = 30


@shows("/")
def home(request: Visit) -> Reply:
    if repo := last_repo(request):
        return done(request, to=repo_path(repo))
    return done(request, to=SET_UP_PAGE if request.visitor.is_admin else "/repos")


@shows("/repos")
def repositories(request: Visit) -> Reply:
    wanted = request.text("q").strip().lower()
    with request.service.read() as db:
        found = [repo for repo in visible_repos(db, request.visitor.reading) if wanted in repo.name.lower()]
        rows = [(repo, state_counts(db, repo.id)) for repo in found[:_MOST_REPOS]]
    return page(request, "repos", rows=rows, more=len(found) - len(rows))


@shows(REPO)
def overview(request: Visit) -> Reply:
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
            backfill=progress_of(db, repo),
        )


routes = [home, repositories, overview]
