"""Options that many commands share, and the client that they lead to."""

from typing import Annotated
from urllib.parse import quote

from cyclopts import Parameter

from okl.cli.rendering import print_outcome
from okl.client.config import Config
from okl.client.http import Client

RepoOption = Annotated[str | None, Parameter(name="--repo", help="owner/name. By default, this checkout's.")]
JsonOption = Annotated[bool, Parameter(name="--json", help="Print JSON, for programs.")]
LessonArgument = Annotated[str, Parameter(help="The lesson's id, such as L-42.")]


def connect(repo: str | None = None, timeout: float = 60) -> Client:
    return Client(Config(repo=repo), timeout)


def lesson_route(lesson: str, action: str = "") -> str:
    return f"/lessons/{quote(lesson, safe='')}" + (f"/{action}" if action else "")


def change_lesson(lesson: str, action: str, body: dict[str, object], as_json: bool) -> None:
    print_outcome(connect().post(lesson_route(lesson, action), body), as_json)
