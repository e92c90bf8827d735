"""The repositories on which okl has posted a check."""

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, RepoId


class CheckedRepo(Base):
    """From its first check on, every head gets one: the team may have made it a required check."""

    __tablename__ = "checked_repos"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    reruns: Mapped[int] = mapped_column(default=0)
