"""One repository's settings, whom it trusts, and how it is followed."""

from datetime import UTC, date, datetime, time

from msgspec import Struct

from app.dashboard.replies import Reply, done, page
from app.dashboard.visit import REPO, Visit, shows, takes
from okl.access.principal import Principal
from okl.errors import Invalid
from okl.github import connecting
from okl.github.backfill import progress_of, start_backfill
from okl.github.connection import linked_repo
from okl.github.status import github_status
from okl.operations.erasure import erase_repo
from okl.repos.settings import change_settings, settings_of
from okl.repos.tables import Repo
from okl.repos.trust import checked_login, set_trusted, trusted_reviewers
from okl.store.session import Db


class Backfilling(Struct):
    since: date | None = None


@shows(f"{REPO}/settings")
def show(request: Visit) -> Reply:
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
        )


@takes(f"{REPO}/settings")
def save(request: Visit) -> Reply:
    changes = {"replies": request.text("replies"), "check_runs": "check_runs" in request.sent}
    with request.service.write() as db:
        change_settings(request.repo(db, "maintainer"), changes)
    return done(request, "The settings were saved.")


@takes(f"{REPO}/trust")
def trust(request: Visit) -> Reply:
    trusted = request.text("trusted") != "false"
    with request.service.write() as db:
        set_trusted(
            db, request.repo(db, "maintainer"), login := checked_login(request.text("login")), trusted
        )
    return done(request, f"{login} is {'now' if trusted else 'no longer'} trusted, in past threads too.")


@takes(f"{REPO}/backfill")
def backfill(request: Visit) -> Reply:
    since = request.read(Backfilling).since
    with request.service.write() as db:
        start_backfill(
            db, _linked(request, db), datetime.combine(since, time(), UTC).timestamp() if since else None
        )
    return done(request, "okl is reading past pull requests. It posts nothing about them.")


@takes(f"{REPO}/sync")
def sync(request: Visit) -> Reply:
    with request.service.write() as db:
        connecting.sync_now(db, _linked(request, db))
    return done(request, "okl is asking GitHub what is new.")


@takes(f"{REPO}/unfollow")
def unfollow(request: Visit) -> Reply:
    with request.service.write() as db:
        connecting.remove_repo(db, repo := request.repo(db, "admin"))
    return done(request, f"okl no longer follows {repo.name}. Its lessons stay.")


@takes(f"{REPO}/erase")
def erase(request: Visit) -> Reply:
    with request.service.write() as db:
        name = (repo := request.repo(db, "admin")).name
        if request.text("confirm").strip().lower() != name.lower():
            raise Invalid(f"Type {name} to confirm. Nothing was erased.")
        erase_repo(db, repo)
    return done(request, f"{name} was erased.", "/repos")


def _linked(request: Visit, db: Db) -> Repo:
    return linked_repo(db, request.visitor.acting, request.repo(db, "maintainer").name)


routes = [show, save, trust, backfill, sync, unfollow, erase]
