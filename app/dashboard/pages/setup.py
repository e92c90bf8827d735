"""The way from nothing to the first lessons: connect GitHub, choose repositories, read their past."""

import re
from urllib.parse import urlsplit

from sqlalchemy import select

from app.dashboard.replies import HEADERS, Reply, done, page
from app.dashboard.request import PageRequest, get, post
from app.request_types import ConnectAppRequest
from okl.admin.github import connecting
from okl.admin.github.app_creation import finish_app, start_app
from okl.admin.github.status import GitHubStatus, github_status
from okl.admin.insights.rulebook import held_back_by_trust
from okl.base.errors import Invalid
from okl.base.fields import repo_name_in
from okl.engine.lessons.values import LIVE
from okl.learn.github.backfill import progress_of
from okl.learn.reader.progress import reader_progress
from okl.platform.jobs.overview import queue_counts
from okl.providers.settings import describe, has_model, model_settings
from okl.records.access.principal import require_repo, visible_repos
from okl.records.lessons.tables import Lesson
from okl.remote.github.addresses import GITHUB
from okl.remote.github.manifest import SET_UP_CALLBACK, SET_UP_PAGE

_MOST_REPOS = 20
_POLICY = "Content-Security-Policy"


@get(SET_UP_PAGE)
def show(request: PageRequest) -> Reply:
    if "installation_id" in request.sent:  # GitHub sends the browser here after an installation
        with request.service.write() as db:
            connecting.look_now(db)
        return done(request, "Installed. okl is looking for its repositories.", SET_UP_PAGE)
    admin = request.visitor.acting
    with request.service.read() as db:
        github = github_status(db, admin)
        followed = [
            (each, progress_of(db, require_repo(db, admin, each.name))) for each in github.repos[:_MOST_REPOS]
        ]
        repos = visible_repos(db, admin)[:_MOST_REPOS]
        latest = (
            select(Lesson).where(Lesson.state.in_(LIVE), ~Lesson.void).order_by(Lesson.id.desc()).limit(5)
        )
        return page(
            request,
            "setup",
            github=github,
            followed=followed,
            reader=describe(model_settings()) if has_model() else None,
            readings={repo.name: reader_progress(db, repo.id) for repo in repos},
            waiting={repo.name: authors for repo in repos if (authors := held_back_by_trust(db, repo.id))},
            lessons=db.scalars(latest).all(),
            pending=queue_counts(db).pending,
            public_url=db.settings.public_url,
        )


@post(f"{SET_UP_PAGE}/github/manifest")
def create_app(request: PageRequest) -> Reply:
    """The only page whose form may leave this site, and only for the GitHub that the admin named."""
    form = start_app(request.service, request.site, request.text("organisation"), _address(request))
    github = urlsplit(form.action)
    reply = page(request, "manifest", form=form, host=github.netloc)
    reply.set_header(_POLICY, f"{HEADERS[_POLICY]} {github.scheme}://{github.netloc}")
    return reply


@get(SET_UP_CALLBACK)
def app_created(request: PageRequest) -> Reply:
    if not request.text("code"):
        raise Invalid("GitHub sent no code. Start again from the set-up page.")
    return done(request, to=finish_app(request.service, request.text("code"), request.text("state")))


@post(f"{SET_UP_PAGE}/github/app")
def connect_app(request: PageRequest) -> Reply:
    app = request.read(ConnectAppRequest, url=_address(request))
    keys = app.private_key, app.webhook_secret, app.client_secret
    before = _github(request)
    connecting.connect_app(request.service, app.url, app.app_id, *keys)
    return _connected(request, before)


@post(f"{SET_UP_PAGE}/github/token")
def connect_token(request: PageRequest) -> Reply:
    before = _github(request)
    connecting.connect_token(request.service, _address(request), request.text("token"))
    return _connected(request, before)


@post(f"{SET_UP_PAGE}/github/add")
def add_repo(request: PageRequest) -> Reply:
    name = repo_name_in(request.text("repo"))
    connecting.add_repo(request.service, name, webhook="webhook" in request.sent)
    return done(request, f"Added {name}. okl is reading its past pull requests.", SET_UP_PAGE)


@post(f"{SET_UP_PAGE}/github/disconnect")
def disconnect(request: PageRequest) -> Reply:
    connecting.disconnect(request.service)
    return done(request, "The credentials are forgotten. Lessons stay.", SET_UP_PAGE)


def _address(request: PageRequest) -> str:
    """Empty means the GitHub that okl is connected to: new credentials must not go to another by oversight."""
    host = re.sub(r"(?<![:/])/.*", "", request.text("address").strip())  # people paste a repository's address
    return host or _github(request).url or GITHUB


def _github(request: PageRequest) -> GitHubStatus:
    with request.service.read() as db:
        return github_status(db, request.visitor.acting)


def _connected(request: PageRequest, before: GitHubStatus) -> Reply:
    now = _github(request)
    if dropped := sorted({each.name for each in before.repos} - {each.name for each in now.repos}):
        remedy = "Install the App on them" if now.mode == "app" else "Add them again"
        said = f"{remedy}, or these are no longer followed: {', '.join(dropped)}."
    else:
        said = "The same repositories are followed." if now.repos else "Now choose repositories."
    return done(request, f"Connected. {said}", SET_UP_PAGE)
