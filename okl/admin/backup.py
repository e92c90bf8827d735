"""Back a store up to one file, and restore it to either database.

The file is gzipped JSON Lines: a Header, then for each table a Section and one array per row.
Binary values are in Base64.
"""

import gzip
import hashlib
import os
import time
import zlib
from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import JSON, Connection, Engine, LargeBinary, MetaData, Table, func, select

from okl.admin.numbering import skip_lost_numbers
from okl.base.errors import Conflict, Invalid
from okl.platform.settings import Settings
from okl.platform.store.migrate import changing_schema, require_known, revision_of, upgrade

_VERSION_TABLE = "alembic_version"
# A store that has only been started has rows in these, and in no others.
_PASSING = ("jobs", "schedules", "heartbeats", "sign_in_links", "sessions")
_ROWS_AT_ONCE = 200


class Header(Struct):
    format: Literal["okl-backup"]
    schema: str
    key_check: str


class Section(Struct):
    table: str
    columns: list[str]
    rows: int


class Restored(Struct):
    rows: int
    same_key: bool
    taken_at: float
    next_lesson: int


def back_up(engine: Engine, settings: Settings, path: Path) -> int:
    """Reads one snapshot, so the service may keep running. Returns the number of rows."""
    with (
        engine.connect() as connection,
        TemporaryDirectory(dir=path.parent, prefix=".okl-") as folder,
        NamedTemporaryFile(dir=folder, delete=False) as temporary,
    ):
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        if (revision := revision_of(connection)) is None:
            raise Invalid("There is no store to back up. Check OKL_HOME and OKL_DATABASE_URL.")
        with gzip.open(temporary, "wb", compresslevel=3) as out:
            out.write(_line(Header("okl-backup", revision, _key_check(settings))))
            total = sum(_write_table(connection, table, out) for table in _tables(connection).values())
        temporary.flush()
        os.fsync(temporary.fileno())
        Path(temporary.name).replace(path)
    return total


def restore(engine: Engine, settings: Settings, path: Path) -> Restored:
    """All or nothing, and only into a store that holds nothing yet."""
    try:
        with gzip.open(path) as lines, changing_schema(engine) as connection:
            header = msgspec.json.decode(next(lines, b""), type=Header)
            require_known(header.schema, "The backup")
            _clear(connection)
            upgrade(connection, header.schema)
            tables = _tables(connection)
            total = sum(_read_table(connection, tables, lines) for _ in range(len(tables)))
            lines.read(1)  # gzip checks its checksum on reaching the end
            upgrade(connection)
            taken_at = lines.mtime or 0
            next_lesson = skip_lost_numbers(connection, time.time() - taken_at)
    except (msgspec.DecodeError, gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError) as error:
        raise Invalid(f"{path} is not a whole okl backup ({error}). Nothing was restored.") from None
    return Restored(total, header.key_check == _key_check(settings), taken_at, next_lesson)


def _tables(connection: Connection) -> dict[str, Table]:
    """As the database has them, each after those that it refers to."""
    (metadata := MetaData()).reflect(connection)
    for column in (column for table in metadata.tables.values() for column in table.columns):
        if isinstance(column.type, JSON):
            column.type.none_as_null = True
    return {table.name: table for table in metadata.sorted_tables if table.name != _VERSION_TABLE}


def _write_table(connection: Connection, table: Table, out: gzip.GzipFile) -> int:
    rows = connection.execute(select(func.count()).select_from(table)).scalar_one()
    out.write(_line(Section(str(table.name), [str(column.name) for column in table.columns], rows)))
    for row in connection.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)):
        out.write(_line(tuple(row)))
    return rows


def _read_table(connection: Connection, tables: dict[str, Table], lines: Iterator[bytes]) -> int:
    section = msgspec.json.decode(next(lines, b""), type=Section)
    table = tables[section.table]
    binary = [name for name in section.columns if isinstance(table.c[name].type, LargeBinary)]
    for start in range(0, section.rows, _ROWS_AT_ONCE):
        texts = [next(lines, b"") for _ in range(min(_ROWS_AT_ONCE, section.rows - start))]
        rows = [dict(zip(section.columns, msgspec.json.decode(text), strict=True)) for text in texts]
        for row in rows:
            row.update({name: b64decode(row[name]) for name in binary if row[name] is not None})
        connection.execute(table.insert(), rows)
    if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        connection.execute(
            select(func.setval(func.pg_get_serial_sequence(table.name, serial.name), func.max(serial)))
        )
    return section.rows


def _clear(connection: Connection) -> None:
    (metadata := MetaData()).reflect(connection)
    for name, table in metadata.tables.items():
        if name not in (*_PASSING, _VERSION_TABLE) and connection.execute(select(table).limit(1)).first():
            raise Conflict(
                f"This store already holds data ({name}). Restore into a new OKL_HOME or database."
            )
    metadata.drop_all(connection)


def _key_check(settings: Settings) -> str:
    return hashlib.sha256(b"okl backup " + settings.encryption_key.encode()).hexdigest()[:12]


def _line(value: Any) -> bytes:
    return msgspec.json.encode(value) + b"\n"
