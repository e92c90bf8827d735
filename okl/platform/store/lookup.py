"""Read one row straight from the driver, for what every request asks. A session takes five times as long."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from threading import get_ident
from typing import Any

from sqlalchemy import Engine, PoolProxiedConnection, Select

from okl.base.errors import Unavailable

_kept: dict[tuple[Engine, int], PoolProxiedConnection] = {}


@contextmanager
def keeping_a_connection(engine: Engine) -> Iterator[None]:
    """For this thread's lookups in SQLite, which take less time than the pool does."""
    if engine.dialect.name != "sqlite":
        yield
        return
    with closing(engine.raw_connection()) as _kept[engine, get_ident()]:
        try:
            yield
        finally:
            del _kept[engine, get_ident()]


class Lookup:
    """A statement with one parameter, named `key`. Values come as the driver gives them, so cast JSON to text."""

    def __init__(self, statement: Select[*tuple[Any, ...]]) -> None:
        self._statement = statement
        self._sql: dict[str, str] = {}

    def row(self, engine: Engine, key: str | int) -> tuple[Any, ...] | None:
        dialect = engine.dialect
        if dialect.name not in self._sql:
            self._sql[dialect.name] = str(self._statement.compile(dialect=dialect))
        try:
            kept = _kept.get((engine, get_ident()))
            with nullcontext(kept) if kept else closing(engine.raw_connection()) as connection:
                cursor = connection.cursor()
                cursor.execute(self._sql[dialect.name], (key,) if dialect.positional else {"key": key})
                return next(map(tuple, cursor.fetchall()), None)
        except dialect.loaded_dbapi.OperationalError as error:
            raise Unavailable("The database is unavailable. Try again.") from error
