"""Repositories, every name they have had, and who stands behind them."""

import hashlib
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id, RepoId


class Repo(Base):
    __tablename__ = "repos"
    __table_args__ = ({"sqlite_autoincrement": True},)  # a token's scope must never come to mean another one

    id: Mapped[Id]
    # None until GitHub mentions a repository that an admin named first.
    github_id: Mapped[int | None] = mapped_column(unique=True)
    name: Mapped[str]
    owner: Mapped[str] = mapped_column(index=True)  # in lower case
    # When GitHub described it so. An older description that arrives later is ignored.
    described_at: Mapped[float] = mapped_column(default=0)
    url: Mapped[str] = mapped_column(default="")
    private: Mapped[bool] = mapped_column(default=True)
    default_branch: Mapped[str] = mapped_column(default="main")
    # With credentials, trust comes from GitHub's permission endpoint and not from `author_association`.
    connected: Mapped[bool] = mapped_column(default=False)
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    review_comments: Mapped[int] = mapped_column(default=0)
    # Goes up with each change to one of its lessons, in commit order.
    version: Mapped[int] = mapped_column(default=0)


class RepoName(Base):
    """Old names keep working, as on GitHub, until another repository takes them."""

    __tablename__ = "repo_names"

    name: Mapped[str] = mapped_column(primary_key=True)  # in lower case
    repo_id: Mapped[RepoId] = mapped_column(index=True)
    seen_at: Mapped[float]


class Organisation(Base):
    __tablename__ = "organisations"

    name: Mapped[str] = mapped_column(primary_key=True)
    # Goes up with each change to a lesson that is, or just was, shared with it.
    version: Mapped[int]


class Permission(Base):
    """What GitHub's permission endpoint last said of a person."""

    __tablename__ = "permissions"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True)
    login: Mapped[str]
    can_write: Mapped[bool]
    checked_at: Mapped[float]


class TrustedReviewer(Base):
    __tablename__ = "trusted_reviewers"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    login: Mapped[str] = mapped_column(primary_key=True)  # in lower case
    # "person" for `okl trust`, "file" for the list on the default branch.
    origin: Mapped[str] = mapped_column(primary_key=True)


def name_digest(name: str) -> str:
    """All that is kept of an erased name."""
    return hashlib.sha256(name.lower().encode()).hexdigest()


class ErasedRepo(Base):
    """Keeps an erased repository out until an admin adds it. It has a row for each of its names."""

    __tablename__ = "erased_repos"

    name_digest: Mapped[str] = mapped_column(primary_key=True)
    github_id: Mapped[int | None] = mapped_column(index=True)
    # What okl was allowed to post there, which holds again if it comes back.
    settings: Mapped[dict[str, Any]]


class ErasedPerson(Base):
    """Keeps out what someone said and did until `at`, in every repository, present or future."""

    __tablename__ = "erased_people"

    login_digest: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[float]
