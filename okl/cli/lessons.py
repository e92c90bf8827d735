"""The API's addresses and pages of lessons, and the committed rulebook where the API has none."""

import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from okl.base.errors import Invalid, NotFound, OklError
from okl.cli.output import printable
from okl.cli.rendering import Json
from okl.cli.servers import names_a_server
from okl.local.client.config import Config
from okl.local.client.http import Client

_PAGE = 1000


def lesson_route(lesson: str, action: str = "") -> str:
    return f"/lessons/{quote(lesson, safe='')}" + (f"/{action}" if action else "")


def lesson_pages(client: Client, limit: int, **filters: object) -> Json:
    """Up to `limit` of the repository's lessons, or all for 0, as one page."""
    query = {"repo": client.config.repo, **filters}
    page = client.get("/lessons", **query, limit=min(limit or _PAGE, _PAGE))
    items = page["items"]
    while page["next_cursor"] and len(items) != limit:
        size = min(limit - len(items), _PAGE) if limit else _PAGE
        page = client.get("/lessons", **query, cursor=page["next_cursor"], limit=size)
        items += page["items"]
    return {**page, "items": items}


def rulebook_instead(config: Config, error: OklError) -> bytes | None:
    """For a request that failed. A server that was named, and is down or refuses, is never passed over in silence."""
    from okl.local.rulebook.finding import committed_rulebook

    if isinstance(error, Invalid) or not (config.has_rulebook and (content := committed_rulebook(config))):
        return None
    if names_a_server(config) and not isinstance(error, NotFound):
        print(f"{printable(str(error))} Used the committed rulebook.", file=sys.stderr)
    return content


def page_or_rulebook(
    config: Config, fetch: Callable[[], Json], limit: int, query: str | None = None, **only: Any
) -> Json:
    """The server's page, or else the rulebook's rules whose fields have one of the values in `only`."""
    try:
        page = fetch()
        content = rulebook_instead(config, NotFound()) if page["notice"] else None
    except OklError as error:
        if not (content := rulebook_instead(config, error)):
            raise
    if content:
        from okl.local.rulebook.compiled import parsed
        from okl.local.rulebook.lookup import rows_of

        rows = rows_of(parsed(content), query)
        rows = [row for row in rows if all(row[name] in only[name] for name in only if only[name])]
        page = {"items": rows[: limit or None], "next_cursor": query is None and 0 < limit < len(rows)}
    return page
