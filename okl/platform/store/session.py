"""The session that core functions take. Whoever opened it commits it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import chain
from typing import Any, TypeVar

from sqlalchemy import Engine, Executable, Select, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from okl.platform.settings import Settings
from okl.platform.store.base import Base

T = TypeVar("T")


class Db(Session):
    def __init__(self, engine: Engine, settings: Settings, now: float, writing: bool) -> None:
        super().__init__(engine, expire_on_commit=False)
        self.dialect = engine.dialect.name
        self.settings = settings
        self.now = now
        self.writing = writing
        # Values worth looking up only once per transaction.
        self.memo: dict[object, Any] = {}
        self.before_commit: list[Callable[[], None]] = []
        self.lanes_to_wake: set[str] = set()

    def upsert(self, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing` on either database."""
        return upsert_in(self.dialect, table)

    def insert_missing(self, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.connection().execute(_unless_present(self.dialect, table), rows)

    def reading_only(self, *tables: type[Base]) -> AbstractContextManager[object]:
        """Around a query of these tables alone. Changes to others stay pending, and are later written together."""
        if self.deleted or any(isinstance(each, tables) for each in chain(self.new, self.dirty)):
            self.flush()
        return self.no_autoflush

    def lock_name(self, name: str) -> None:
        """Wait for other transactions about to create the same thing. SQLite has only one writer anyway."""
        if self.dialect == "postgresql":
            self.execute(select(func.pg_advisory_xact_lock(func.hashtext(name))))


def upsert_in(dialect: str, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """For a statement that is built once. Building one costs several times as much as running it."""
    insert = sqlite.insert if dialect == "sqlite" else postgresql.insert
    return insert(Base.metadata.tables[table.__tablename__])


@cache
def _unless_present(dialect: str, table: type[Base]) -> Executable:
    return upsert_in(dialect, table).on_conflict_do_nothing()


def count_rows(db: Db, rows: Select[*tuple[Any, ...]]) -> int:
    return db.scalar(select(func.count()).select_from(rows.subquery())) or 0


def chunks(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Both databases limit how many values one statement may carry."""
    return (items[start : start + size] for start in range(0, len(items), size))
