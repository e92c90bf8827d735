"""Options that many commands share, and the client that they lead to."""

from typing import Annotated, Literal

from cyclopts import Parameter

from okl.cli.lessons import lesson_route
from okl.cli.rendering import print_outcome
from okl.local.client.config import Config
from okl.local.client.http import Client

RepoOption = Annotated[str | None, Parameter(name="--repo", help="owner/name. By default, this checkout's.")]
JsonOption = Annotated[bool, Parameter(name="--json", help="Print JSON, for programs.")]
LessonArgument = Annotated[str, Parameter(help="The lesson's id, such as L-42.")]
ReaderName = Literal["claude", "codex", "gemini", "copilot", "command", "openai", "anthropic", "none"]


def connect(repo: str | None = None, timeout: float = 60) -> Client:
    return Client(Config(repo=repo), timeout)


def change_lesson(lesson: str, action: str, body: dict[str, object], as_json: bool) -> None:
    print_outcome(connect().post(lesson_route(lesson, action), body), as_json)
