"""The state of the connection, for people and for metrics. It is read from the store, never from GitHub."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import select

from okl.base.times import moment
from okl.platform.store.session import Db
from okl.records.access.principal import Principal
from okl.records.followed.tables import FollowedFile
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo
from okl.remote.github.connection import install_url, stored_connection
from okl.remote.github.errors import CONNECT_AGAIN
from okl.remote.github.tables import FollowedRepo, Installation


class AccountStatus(Struct, frozen=True):
    """An installation of the App, or the token's owner, and what is left of its rate limit."""

    account: str
    suspended: bool
    requests_left: int | None
    request_limit: int | None
    limit_resets_at: datetime | None
    problem: str | None


class RepoStatus(Struct, frozen=True):
    name: str
    events: Literal["webhooks", "polling"]
    can_post: bool
    # Whether its settings ask for any comment or check.
    posting: bool
    synced_at: datetime | None
    problem: str | None


class GitHubStatus(Struct, frozen=True, kw_only=True):
    mode: Literal["app", "token", "listen-only"]
    url: str | None = None
    name: str | None = None
    install_url: str | None = None
    accounts: tuple[AccountStatus, ...] = ()
    repos: tuple[RepoStatus, ...] = ()


def github_status(db: Db, principal: Principal) -> GitHubStatus:
    """Shows only the repositories that `principal` reaches, and their accounts."""
    if (connection := stored_connection(db)) is None:
        return GitHubStatus(mode="listen-only")
    links, accounts = select(Repo, FollowedRepo).join(FollowedRepo), select(Installation)
    if principal.repo_ids is not None:
        links = links.where(Repo.id.in_(principal.repo_ids))
        accounts = accounts.where(Installation.id.in_(links.with_only_columns(FollowedRepo.installation_id)))
    return GitHubStatus(
        mode="app" if connection.app_id else "token",
        url=connection.web_url,
        name=connection.name,
        install_url=install_url(connection),
        accounts=tuple(map(_account_status, db.scalars(accounts.order_by(Installation.account)))),
        repos=tuple(_repo_status(db, repo, link) for repo, link in db.execute(links.order_by(Repo.name))),
    )


def trouble_of(db: Db, repo_id: int) -> str | None:
    """What keeps okl from following a repository. An account's problem may name another, so it is not quoted."""
    its_own = select(FollowedRepo, Installation).join(Installation).where(FollowedRepo.repo_id == repo_id)
    for link, account in db.execute(its_own):
        if (account.problem or "").endswith(CONNECT_AGAIN):
            return "GitHub refuses okl's credentials, so okl cannot read or post here."
        if account.suspended:
            return "The App is suspended on GitHub, so okl cannot read or post here."
        if link.problem:
            return f"okl cannot read all of this repository. {link.problem}"
        return _unfollowed(db, repo_id)
    return None


def rate_limits(db: Db) -> list[AccountStatus]:
    return [_account_status(each) for each in db.scalars(select(Installation).order_by(Installation.account))]


def _account_status(each: Installation) -> AccountStatus:
    resets_at = moment(each.limit_resets_at) if each.limit_resets_at else None
    return AccountStatus(
        each.account, each.suspended, each.requests_left, each.request_limit, resets_at, each.problem
    )


def _repo_status(db: Db, repo: Repo, link: FollowedRepo) -> RepoStatus:
    synced_at = moment(link.synced_at) if link.synced_at else None
    problem = link.problem or link.config_problem or _unfollowed(db, repo.id)
    events: Literal["webhooks", "polling"] = "webhooks" if link.webhooks else "polling"
    return RepoStatus(repo.name, events, repo.connected, settings_of(repo).posts, synced_at, problem)


def _unfollowed(db: Db, repo_id: int) -> str | None:
    """The first of the rulebook and the imported files whose version on the default branch is broken."""
    problem = FollowedFile.memory["problem"].as_string()
    found = db.scalar(
        select(problem).where(FollowedFile.repo_id == repo_id, problem != "").order_by(FollowedFile.name)
    )
    return f"An edit on the default branch was not taken in. {found}" if found else None
