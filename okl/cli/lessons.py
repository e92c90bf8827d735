"""The API's addresses and pages of lessons."""

from urllib.parse import quote

from okl.cli.rendering import Json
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
