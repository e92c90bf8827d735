"""One repository's settings, whom it trusts, and how it is followed."""

from msgspec.structs import asdict

from app.dashboard.replies import Reply, done, page
from app.dashboard.request import REPO, PageRequest, get, post
from app.request_types import BackfillRequest
from okl.admin.erasure.repo import erase_repo
from okl.admin.github import connecting
from okl.admin.github.status import github_status
from okl.base.errors import Invalid
from okl.base.times import seconds
from okl.learn.github.backfill import progress_of, start_backfill
from okl.learn.reader.progress import reader_progress
from okl.platform.store.session import Db
from okl.providers.settings import has_model
from okl.records.access.principal import Principal
from okl.records.repos.settings import RepoSettings, change_settings, settings_of
from okl.records.repos.tables import Repo
from okl.records.repos.trust import checked_login, trusted_reviewers
from okl.records.reviews.people import has_write_access, trust_reviewer
from okl.remote.github.connection import linked_repo


@get(f"{REPO}/settings")
def show(request: PageRequest) -> Reply:
    with request.service.read() as db:
        repo = request.repo(db, "maintainer")
        return page(
            request,
            "repo_settings",
            repo,
            settings=settings_of(repo),
            trusted=sorted(trusted_reviewers(db, repo, "person")),
            listed=sorted(trusted_reviewers(db, repo, "file")),
            github=github_status(db, Principal(request.visitor.name, "reader", frozenset([repo.id]))),
            backfill=progress_of(db, repo),
            reading=reader_progress(db, repo.id),
            without_effect=_without_effect(repo),
        )


@post(f"{REPO}/settings")
def save(request: PageRequest) -> Reply:
    ticked = {name: name in request.sent for name in ("check_runs", "approved_only", "review")}
    with request.service.write() as db:
        repo = request.repo(db, "maintainer")
        change_settings(db, repo, asdict(request.read(RepoSettings, **ticked)))
    return done(request, " ".join(["The settings were saved.", *_without_effect(repo)]))


@post(f"{REPO}/trust")
def trust(request: PageRequest) -> Reply:
    trusted = request.text("trusted") != "false"
    with request.service.write() as db:
        repo, login = request.repo(db, "maintainer"), checked_login(request.text("login"))
        trust_reviewer(db, repo, login, trusted)
        if not trusted and login in trusted_reviewers(db, repo, "file"):
            return done(
                request, f"{login} is off this list, but still trusted: `.okl/config.toml` names them."
            )
        if not trusted and has_write_access(db, repo, login):
            return done(request, f"{login} is off this list, but still trusted: they have write access.")
    return done(request, f"{login} is {'now' if trusted else 'no longer'} trusted, in past threads too.")


@post(f"{REPO}/backfill")
def backfill(request: PageRequest) -> Reply:
    day = request.text("since").strip()
    with request.service.write() as db:
        repo = _linked(request, db)
        since = request.read(BackfillRequest, repo=repo.name, since=f"{day}T00:00:00Z" if day else None).since
        start_backfill(db, repo, seconds(since) if since else None)
    return done(request, "okl is reading past pull requests. It posts nothing about them.")


@post(f"{REPO}/sync")
def sync(request: PageRequest) -> Reply:
    with request.service.write() as db:
        connecting.sync_now(db, _linked(request, db))
    return done(request, "okl is asking GitHub what is new.")


@post(f"{REPO}/unfollow")
def unfollow(request: PageRequest) -> Reply:
    with request.service.write() as db:
        connecting.remove_repo(db, repo := request.repo(db, "admin"))
    return done(request, f"okl no longer follows {repo.name}. Its lessons stay.")


@post(f"{REPO}/erase")
def erase(request: PageRequest) -> Reply:
    with request.service.read() as db:
        name = (repo := request.repo(db, "admin")).name
    if request.text("confirm").strip().lower() != name.lower():
        raise Invalid(f"Type {name} to confirm. Nothing was erased.")
    erase_repo(request.service, repo.id)
    return done(request, f"{name} was erased. It stays out until an admin runs `okl github add`.", "/repos")


def _without_effect(repo: Repo) -> list[str]:
    """What is switched on, and cannot happen."""
    settings, notes = settings_of(repo), []
    if (settings.posts or settings.review) and not repo.connected:
        notes.append("Nothing will be posted: okl has no credentials that may write to this repository.")
    if settings.review and not has_model():
        notes.append("Nothing will be reviewed: this server has no reader.")
    return notes


def _linked(request: PageRequest, db: Db) -> Repo:
    return linked_repo(db, request.visitor.acting, request.repo(db, "maintainer").name)
