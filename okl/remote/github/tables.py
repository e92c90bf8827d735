"""The connection to GitHub, what okl follows there, and what it has posted."""

from typing import Annotated, Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id, RepoId

SourceId = Annotated[int, mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))]
# A personal token has a row among the installations, under this id.
PERSONAL = 0


class Connection(Base):
    """One row at most. Without it, okl only listens."""

    __tablename__ = "github_connection"

    web_url: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]  # the App's slug, or the login of the token's owner
    app_id: Mapped[int | None]
    app_url: Mapped[str | None]
    client_id: Mapped[str | None]
    # These three are encrypted. `key` is the App's private key, or the personal token.
    key: Mapped[str]
    client_secret: Mapped[str | None]
    webhook_secret: Mapped[str | None]


class Installation(Base):
    """What shares one rate limit."""

    __tablename__ = "github_installations"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    account: Mapped[str]
    suspended: Mapped[bool] = mapped_column(default=False)
    problem: Mapped[str | None]
    requests_left: Mapped[int | None]
    request_limit: Mapped[int | None]
    limit_resets_at: Mapped[float | None]
    next_write_at: Mapped[float] = mapped_column(default=0)


class FollowedRepo(Base):
    """A repository that the credentials reach, and how far okl has read it."""

    __tablename__ = "github_links"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    installation_id: Mapped[int] = mapped_column(ForeignKey("github_installations.id"), index=True)
    # What was said before this is history, and gets no reply.
    linked_at: Mapped[float]
    webhooks: Mapped[bool]
    cursors: Mapped[dict[str, Any]] = mapped_column(default=dict)
    synced_at: Mapped[float | None]
    # When a sync last found a comment that no webhook had brought.
    missed_at: Mapped[float]
    config_problem: Mapped[str | None]
    problem: Mapped[str | None]


class Backfill(Base):
    __tablename__ = "github_backfills"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    since: Mapped[float]
    started_at: Mapped[float]
    finished_at: Mapped[float | None]
    # Where to go on: the listing, the time from which it is read, and the page.
    stage: Mapped[int]
    position: Mapped[float]
    page: Mapped[int]
    last_comment_id: Mapped[int | None]  # pages overlap, and what is read twice counts once
    pages_read: Mapped[int]
    pages_expected: Mapped[int]
    pulls: Mapped[int]
    comments: Mapped[int]
    requests: Mapped[int]


class Post(Base):
    """The outbox: one comment of ours, as it should read and as GitHub last had it."""

    __tablename__ = "github_posts"
    __table_args__ = (Index(None, "repo_id", "pr", "key", unique=True),)

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    pr: Mapped[int]
    key: Mapped[str]
    thread_id: Mapped[int | None]  # None for a general comment
    prompted: Mapped[bool]
    # A hidden line by which to find the comment, should GitHub's answer get lost.
    marker: Mapped[str]
    body: Mapped[str]
    created_at: Mapped[float]
    attempted_at: Mapped[float | None]
    comment_id: Mapped[int | None]
    posted_body: Mapped[str | None]
    # Why it will never be posted or edited again.
    dropped: Mapped[str | None]


class Followed(Base):
    """A source of a lesson, whose reactions and merged code okl looks at."""

    __tablename__ = "github_followed"

    source_id: Mapped[SourceId] = mapped_column(primary_key=True)
    fix_checked: Mapped[bool] = mapped_column(default=False)


class Watch(Base):
    """A pull request whose comments are polled for reactions."""

    __tablename__ = "github_watches"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    pr: Mapped[int] = mapped_column(primary_key=True)
    active_at: Mapped[float]
    etags: Mapped[dict[str, Any]] = mapped_column(default=dict)
    etags_expire_at: Mapped[float] = mapped_column(default=0)


class ThumbCount(Base):
    """How many thumbs a listing last showed on a comment. A comment that never had any has no row."""

    __tablename__ = "github_tallies"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    comment_id: Mapped[int] = mapped_column(primary_key=True)
    up: Mapped[int]
    down: Mapped[int]
    # When we last asked whose they are. None if the counts have changed since.
    read_at: Mapped[float | None]


class Thumb(Base):
    """Kept for everyone, so that it counts as soon as its giver is trusted."""

    __tablename__ = "github_thumbs"
    __table_args__ = (Index(None, "repo_id", "login"), Index(None, "source_id", "comment_id"))

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    source_id: Mapped[SourceId]
    comment_id: Mapped[int]
    reaction_id: Mapped[int]
    login: Mapped[str]  # in lower case
    user_id: Mapped[int]
    up: Mapped[bool]
    at: Mapped[float]
