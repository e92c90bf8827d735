"""Bring a database up to this program's schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, text

from okl.base.errors import Conflict

_SCRIPTS = str(Path(__file__).with_name("migrations"))


def migrate(engine: Engine) -> None:
    with changing_schema(engine) as connection:
        upgrade(connection)


@contextmanager
def changing_schema(engine: Engine) -> Iterator[Connection]:
    """One transaction, for one process at a time. If it fails, the database is as it was."""
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.detach()  # so that the setting below does not go back into the pool
            # SQLite alters a table by copying and dropping it, which must not cascade to other tables.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('okl schema'))"))
        yield connection
        connection.commit()


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def require_known(revision: str | None, what: str) -> None:
    if revision and revision not in {
        script.revision for script in ScriptDirectory(_SCRIPTS).walk_revisions()
    }:
        raise Conflict(f"{what} was written by a newer okl (schema {revision}). Upgrade okl to use it.")


def upgrade(connection: Connection, revision: str = "head") -> None:
    require_known(revision_of(connection), "The database")
    command.upgrade(alembic_config(connection), revision)


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", _SCRIPTS.replace("%", "%%"))
    return config
