"""API tokens. Only their hashes are stored."""

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base, Id


class Token(Base):
    __tablename__ = "tokens"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    digest: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    # None means every repository.
    repo_ids: Mapped[list[int] | None]
    created_at: Mapped[float]
