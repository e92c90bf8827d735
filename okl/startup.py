"""What every server-side process does first."""

from sqlalchemy.exc import OperationalError

from okl.errors import Unavailable
from okl.logs import configure_logging
from okl.service import Service
from okl.settings import load_settings
from okl.store.migrate import migrate
from okl.text.sanitise import clean_code


def start_service() -> Service:
    settings = load_settings()
    configure_logging(settings.log_level, settings.log_format)
    service = Service(settings)
    try:
        migrate(service.engine)
    except OperationalError as error:
        where = "OKL_DATABASE_URL" if settings.database_url else "OKL_HOME"
        raise Unavailable(
            f"The database that {where} leads to cannot be used: {clean_code(str(error.orig))}"
        ) from None
    return service
