"""Small facts about the whole installation."""

from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base


class SiteValue(Base):
    __tablename__ = "site_values"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
