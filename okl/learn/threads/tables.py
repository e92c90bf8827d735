"""The index that lets a new thread find earlier ones without looking at them all."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from okl.platform.store.base import Base


class PointKey(Base):
    __tablename__ = "point_keys"
    __table_args__ = ({"sqlite_with_rowid": False},)

    # A hash of one of the point's keys, together with its repository or organisation.
    key: Mapped[int] = mapped_column(primary_key=True)
    source_id: Mapped[int] = mapped_column(
        ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True, index=True
    )
