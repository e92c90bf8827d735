"""Pull requests and comments, each in the newest revision seen."""

from typing import Any

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id, Json, RepoId
from okl.records.repos.trust import Person


class Pull(Base):
    __tablename__ = "pulls"
    __table_args__ = (
        Index(None, "repo_id", "head_sha"),
        Index(None, "repo_id", "head_ref"),
        Index(None, "repo_id", "state", "base_ref"),
    )

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    # "merged" once it has reached the default branch or a release branch, else "open" or "closed".
    # One that was merged into another branch stays "open", with a `merged_at`, until that branch arrives.
    state: Mapped[str] = mapped_column(default="open")
    title: Mapped[str] = mapped_column(default="")
    url: Mapped[str] = mapped_column(default="")
    author: Mapped[str] = mapped_column(default="")
    author_id: Mapped[int] = mapped_column(default=0)
    author_is_bot: Mapped[bool] = mapped_column(default=False)
    association: Mapped[str] = mapped_column(default="NONE")
    head_ref: Mapped[str] = mapped_column(default="")
    head_sha: Mapped[str] = mapped_column(default="")
    base_ref: Mapped[str] = mapped_column(default="")
    base_sha: Mapped[str] = mapped_column(default="")
    from_fork: Mapped[bool] = mapped_column(default=False)
    merge_sha: Mapped[str | None]
    merged_at: Mapped[float | None]
    reverts: Mapped[int | None]
    reverted: Mapped[bool] = mapped_column(default=False)
    # GitHub's `updated_at`, plus a fraction that settles ties within its one-second resolution.
    revision: Mapped[float] = mapped_column(default=-1)
    # The same for its head and base, of which a general comment's payload says nothing.
    head_revision: Mapped[float] = mapped_column(default=-1)

    @property
    def person(self) -> Person:
        return Person(self.author, self.author_id, self.author_is_bot, self.association)

    @property
    def is_on_side_branch(self) -> bool:
        return self.state == "open" and self.merged_at is not None


class LandedCommit(Base):
    """A commit on the default branch or a release branch, once for each pull request that it names."""

    __tablename__ = "landed_commits"
    __table_args__ = (Index(None, "repo_id", "pr"),)

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    sha: Mapped[str] = mapped_column(primary_key=True)
    pr: Mapped[int] = mapped_column(primary_key=True)  # 0 if it names none
    at: Mapped[float]


class Comment(Base):
    """A review comment, a review's summary or a general comment. Its text is already sanitised."""

    __tablename__ = "comments"
    __table_args__ = (
        UniqueConstraint("repo_id", "kind", "github_id"),
        Index(None, "repo_id", "kind", "thread_id"),
        Index(None, "repo_id", "pr"),
        Index(None, "repo_id", "author"),
    )

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    kind: Mapped[str]  # review_comment, review or issue_comment
    github_id: Mapped[int]
    # GitHub's id of the thread's first comment.
    thread_id: Mapped[int]
    pr: Mapped[int]
    url: Mapped[str]
    author: Mapped[str]  # in lower case
    author_id: Mapped[int]
    author_is_bot: Mapped[bool]
    association: Mapped[str]
    # Without its commands, which stand beside it.
    body: Mapped[str]
    commands: Mapped[list[dict[str, Any]] | None] = mapped_column(Json)
    commands_done: Mapped[bool] = mapped_column(default=True)
    path: Mapped[str] = mapped_column(default="")
    diff_hunk: Mapped[str] = mapped_column(default="")
    line: Mapped[int | None]
    anchored_lines: Mapped[int] = mapped_column(default=1)
    commit_sha: Mapped[str] = mapped_column(default="")
    ours: Mapped[bool]
    live: Mapped[bool]
    deleted: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[float]
    # When its text last changed, which is what an endorsement refers to.
    revised_at: Mapped[float]
    revision: Mapped[float]

    @property
    def person(self) -> Person:
        return Person(self.author, self.author_id, self.author_is_bot, self.association)


class Resolution(Base):
    """Whether a review thread is marked as resolved."""

    __tablename__ = "resolutions"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    thread_id: Mapped[int] = mapped_column(primary_key=True)
    resolved: Mapped[bool]
    revision: Mapped[float]
