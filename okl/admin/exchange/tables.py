"""The lessons that came from an export, or from any file before files were followed."""

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, LessonId, RepoId


class Imported(Base):
    __tablename__ = "imported"

    repo_id: Mapped[RepoId] = mapped_column(primary_key=True)
    identity: Mapped[str] = mapped_column(primary_key=True)
    lesson_id: Mapped[LessonId] = mapped_column(index=True)
    # Where it was found, for its history.
    place: Mapped[str]
