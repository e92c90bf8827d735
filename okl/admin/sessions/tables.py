"""Browsers' sessions and one-time links. As with tokens, only their hashes are stored."""

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base


class BrowserSession(Base):
    """It stands on a token, and ends with it, or on what GitHub said of a person at sign-in."""

    __tablename__ = "sessions"

    digest: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[float] = mapped_column(index=True)
    token_digest: Mapped[str | None]
    login: Mapped[str | None]
    readable: Mapped[list[int] | None]
    writable: Mapped[list[int] | None]


class SignInLink(Base):
    __tablename__ = "sign_in_links"

    digest: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[float]
    token_digest: Mapped[str]
