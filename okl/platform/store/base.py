"""What every table shares. Times are seconds since the epoch."""

from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Integer, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column

# SQLite numbers rows by itself only in a column declared INTEGER, which holds 64 bits there.
WideInteger = BigInteger().with_variant(Integer(), "sqlite")
Json = JSON(none_as_null=True)

Id = Annotated[int, mapped_column(primary_key=True)]
# Erasing a repository or a lesson takes along all that hangs on it.
RepoId = Annotated[int, mapped_column(ForeignKey("repos.id", ondelete="CASCADE"))]
LessonId = Annotated[int, mapped_column(ForeignKey("lessons.id", ondelete="CASCADE"))]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: WideInteger,
        float: Double(),
        str: Text(),
        dict[str, Any]: Json,
        list[str]: Json,
        list[int]: Json,
    }
