"""Log lines as text or JSON, with the job and delivery they belong to and without secrets."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from okl.base.text.sanitise import clean_code
from okl.base.times import moment

_context: ContextVar[tuple[tuple[str, str], ...]] = ContextVar("log_context", default=())
# At lower levels these log request and response bodies, newly issued tokens among them.
_TALKATIVE = (
    "github urllib3 httpx httpx2 httpcore httpcore2 openai anthropic alembic celery kombu uvicorn filelock"
)


@contextmanager
def log_context(**fields: str) -> Iterator[None]:
    previous = _context.set((*_context.get(), *fields.items()))
    try:
        yield
    finally:
        _context.reset(previous)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message, context = clean_code(super().format(record)), dict(_context.get())
        time, level = moment(record.created).isoformat(), record.levelname.lower()
        if self._as_json:
            return json.dumps(
                {"time": time, "level": level, "logger": record.name, "message": message, **context}
            )
        return " ".join(
            [time, level, *(f"{name}={json.dumps(value)}" for name, value in context.items()), message]
        )


def configure_logging(level: str, style: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(style == "json"))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    for library in _TALKATIVE.split():
        logging.getLogger(library).setLevel(logging.WARNING)
