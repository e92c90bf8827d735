"""Read one row straight from the driver, for what every request asks. A session takes five times as long."""

from contextlib import closing
from typing import Any

from sqlalchemy import Engine, Select

from okl.base.errors import Unavailable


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
            with closing(engine.raw_connection()) as connection:
                cursor = connection.cursor()
                cursor.execute(self._sql[dialect.name], (key,) if dialect.positional else {"key": key})
                return next(map(tuple, cursor.fetchall()), None)
        except dialect.loaded_dbapi.OperationalError as error:
            raise Unavailable("The database is unavailable. Try again.") from error
