"""Options that many commands share, and the client that they lead to."""

from typing import Annotated, Literal
from urllib.parse import quote

from cyclopts import Parameter

from okl.cli.rendering import Json, print_outcome
from okl.local.client.config import Config
from okl.local.client.http import Client

_PAGE = 1000

RepoOption = Annotated[str | None, Parameter(name="--repo", help="owner/name. By default, this checkout's.")]
JsonOption = Annotated[bool, Parameter(name="--json", help="Print JSON, for programs.")]
LessonArgument = Annotated[str, Parameter(help="The lesson's id, such as L-42.")]
ReaderName = Literal["claude", "codex", "gemini", "copilot", "command", "openai", "anthropic", "none"]


def connect(repo: str | None = None, timeout: float = 60) -> Client:
    return Client(Config(repo=repo), timeout)


def lesson_route(lesson: str, action: str = "") -> str:
    return f"/lessons/{quote(lesson, safe='')}" + (f"/{action}" if action else "")


def change_lesson(lesson: str, action: str, body: dict[str, object], as_json: bool) -> None:
    print_outcome(connect().post(lesson_route(lesson, action), body), as_json)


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
