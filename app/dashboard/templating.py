"""The templates, and the filters that they share."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlencode
from zlib import crc32

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from app.dashboard.markup import diff_lines, inline, prose
from app.dashboard.request import PageRequest
from okl.base.fields import web_address
from okl.base.text.languages import LANGUAGES
from okl.base.times import DAY, HOUR, MINUTE, moment
from okl.engine.lessons.values import Kind

STATIC = Path(__file__).with_name("static")


@cache
def static(name: str) -> str:
    """The address changes with the file, so browsers may keep it."""
    return f"/static/{name}?v={crc32((STATIC / name).read_bytes()):x}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def when(at: datetime) -> Markup:
    ago = (datetime.now(UTC) - at).total_seconds()
    if abs(ago) < MINUTE:
        text = "just now"
    elif abs(ago) < 14 * DAY:
        size, unit = next(
            each for each in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")) if abs(ago) >= each[0]
        )
        text = ("{} ago" if ago > 0 else "in {}").format(counted(int(abs(ago) // size), unit))
    else:
        text = f"{at.day} {at:%b %Y}"
    exact = f"{at:%Y-%m-%d %H:%M} UTC"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(at.isoformat(), exact, text)


def plain(value: object) -> str:
    """One field of a lesson, as its history or a proposal holds it."""
    if isinstance(value, dict):
        return "\n".join(f"{name}: {part}" for name, part in value.items() if part)
    return (", ".join(value) if isinstance(value, list) else str(value or "")) or "none"


def with_query(request: PageRequest, **changes: Any) -> str:
    """This page's address with other parameters. An empty one is dropped."""
    query = {name: value for name, value in (dict(request.query_params) | changes).items() if value}
    return request.url.path + (f"?{urlencode(query)}" if query else "")


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals |= {
    "static": static,
    "diff_lines": diff_lines,
    "languages": sorted(LANGUAGES),
    "kinds": get_args(Kind),
}
templates.filters |= {
    "counted": counted,
    "inline": inline,
    "json": lambda value: msgspec.json.encode(value).decode(),
    "listed": listed,
    "longest": lambda texts: max(texts, key=len),
    "moment": moment,
    "number": "{:,}".format,
    "plain": plain,
    "prose": prose,
    "web_address": web_address,
    "when": when,
    "with_query": with_query,
}
