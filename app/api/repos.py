"""Repositories: what was learned in each, its settings, and whom it trusts."""

from typing import Any

from litestar import get, post
from litestar.params import FromQuery, JSONBody

from app.request import OklRequest
from app.request_types import RepoRequest
from okl.admin.status import RepoSummary, summary_of
from okl.records.access.principal import require_repo, visible_repos
from okl.records.repos.settings import change_settings
from okl.records.reviews.people import trust_reviewer
from okl.serve.lessons.rulebook import Rule, rulebook_of


class TrustRequest(RepoRequest):
    login: str
    trusted: bool = True


class SettingsRequest(RepoRequest):
    settings: dict[str, Any]


@get("/repos", sync_to_thread=True)
def names(request: OklRequest) -> list[str]:
    """The repositories that the token covers."""
    with request.service.read() as db:
        return [repo.name for repo in visible_repos(db, request.user)]


@get("/repo", sync_to_thread=True)
def summary(request: OklRequest, repo: FromQuery[str]) -> RepoSummary:
    """One repository's lessons by state, whose lessons are waiting, and its settings."""
    with request.service.read() as db:
        return summary_of(db, require_repo(db, request.user, repo))


@post("/repo/trust", status_code=200, sync_to_thread=True)
def trust(request: OklRequest, data: JSONBody[TrustRequest]) -> RepoSummary:
    """Let a reviewer without write access teach, or stop doing so. It covers their past threads too."""
    with request.service.write() as db:
        trust_reviewer(
            db, repo := require_repo(db, request.user, data.repo, "maintainer"), data.login, data.trusted
        )
        return summary_of(db, repo)


@post("/repo/settings", status_code=200, sync_to_thread=True)
def configure(request: OklRequest, data: JSONBody[SettingsRequest]) -> RepoSummary:
    """Change the settings given."""
    with request.service.write() as db:
        change_settings(db, repo := require_repo(db, request.user, data.repo, "maintainer"), data.settings)
        return summary_of(db, repo)


@get("/rulebook", sync_to_thread=True)
def rulebook(request: OklRequest, repo: FromQuery[str]) -> list[Rule]:
    """Its active and candidate lessons, the most repeated first."""
    with request.service.read() as db:
        return rulebook_of(db, require_repo(db, request.user, repo).id)
