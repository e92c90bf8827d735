"""What every server-side process does first."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine
from sqlalchemy.exc import DatabaseError

from okl.base.errors import Invalid, Unavailable
from okl.base.text.sanitise import clean_code
from okl.enforce.detectors import writing
from okl.learn.reader.leasing import TASKS
from okl.platform.logs import configure_logging
from okl.platform.service import Service
from okl.platform.settings import Settings, load_settings
from okl.platform.store.engine import connect, database_url
from okl.platform.store.migrate import migrate
from okl.providers.settings import check_model_settings, model_settings
from okl.wiring.features import load_features
from okl.wiring.listeners import connect_listeners


def build_service(settings: Settings) -> Service:
    load_features()
    connect_listeners()
    TASKS["detect"] = writing  # last, since the other tasks change the lessons
    return Service(settings)


def start_service() -> Service:
    settings = load_settings()
    check_model_settings(model_settings())
    configure_logging(settings.log_level, settings.log_format)
    gc.set_threshold(20_000)  # batches of rows would otherwise set off a collection every few of them
    service = build_service(settings)
    with _naming_the_database(settings):
        migrate(service.engine)
    return service


@contextmanager
def opened_store() -> Iterator[tuple[Engine, Settings]]:
    """The database as it is, for a command that must not migrate it."""
    settings = load_settings()
    engine = connect(database_url(settings))
    try:
        with _naming_the_database(settings):
            yield engine, settings
    except OSError as error:
        raise Invalid(f"{error.filename or 'The file'} cannot be used: {error.strerror}.") from None
    finally:
        engine.dispose()


@contextmanager
def _naming_the_database(settings: Settings) -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        setting, cause = (
            "OKL_DATABASE_URL" if settings.database_url else "OKL_HOME",
            clean_code(str(error.orig)),
        )
        raise Unavailable(f"The database that {setting} leads to cannot be used: {cause}") from None
