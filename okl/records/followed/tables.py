"""What each followed file said when okl last saw it."""

from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, LessonId, RepoId


class FollowedFile(Base):
    __tablename__ = "followed_files"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    # Whatever the code that reads this kind of file must remember of it.
    memory: Mapped[dict[str, Any]] = mapped_column(default=dict)


class FollowedEntry(Base):
    __tablename__ = "followed_entries"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    file: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    lesson_id: Mapped[LessonId] = mapped_column(index=True)
    said: Mapped[dict[str, Any]]  # a digest of each field, so that erasing a lesson's words leaves none here
    confirms: Mapped[bool] = mapped_column(default=False)
    gone: Mapped[bool] = mapped_column(default=False)
