"""Connect to SQLite or PostgreSQL."""

from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Engine, create_engine, event, make_url

from okl.base.errors import Invalid
from okl.platform.settings import Settings

_JSON = {
    "json_serializer": lambda value: msgspec.json.encode(value).decode(),
    "json_deserializer": msgspec.json.decode,
}
# hide_parameters keeps users' text out of error messages, and so out of logs.
_COMMON: dict[str, Any] = {"hide_parameters": True, "pool_size": 8, "max_overflow": 40, **_JSON}
_COMMON["pool_use_lifo"] = True  # the connection that was last used has the warmest caches


def database_url(settings: Settings) -> str:
    return settings.database_url or f"sqlite:///{Path(settings.home, 'okl.db')}"


def connect(url: str) -> Engine:
    if url.startswith("sqlite"):
        # The driver opens no transaction by itself; Service.write begins one.
        engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, **_COMMON)
        event.listen(engine, "connect", _configure_sqlite)
        return engine
    try:
        return create_engine(
            make_url(url).set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            connect_args={"connect_timeout": 5},
            **_COMMON,
        )
    except ImportError:
        raise Invalid("OKL_DATABASE_URL names PostgreSQL: install okl with its `postgres` extra.") from None
    except ValueError:
        raise Invalid("The setting OKL_DATABASE_URL is not a valid address.") from None


def _configure_sqlite(connection: Any, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=FAST"):
        connection.execute(f"PRAGMA {pragma}")
