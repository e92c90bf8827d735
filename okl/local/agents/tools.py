"""The MCP server. Each tool asks the HTTP API or reads the committed rulebook, and none can do more than propose."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from okl.base.errors import Invalid, OklError
from okl.engine.briefing.page import page
from okl.engine.lessons.values import LIVE, Kind, Retirement, Severity
from okl.local.agents.briefings import Briefings
from okl.local.agents.checkout import current_branch, inside, work_in_progress
from okl.local.agents.places import wired_root
from okl.local.client.config import Config, checkout_root
from okl.local.client.http import Client
from okl.local.rulebook.compiled import described, parsed
from okl.local.rulebook.finding import only_rulebook
from okl.local.rulebook.lookup import as_code, rows_of

_PATIENCE_SECONDS = 10
_INSTRUCTIONS = (
    "okl keeps the lessons of this project's code reviews. `brief` gives those that apply to a task, and "
    "`gate` checks changes before a push. `record`, `update` and `retire` are proposals for a maintainer."
)

LessonId = Annotated[str, Field(description="Such as L-42.")]
Reason = Annotated[str, Field(description="Why, for the maintainer who decides.")]
Scope = Annotated[
    list[str] | None, Field(description="gitignore-style patterns that limit where it applies.")
]


def build_server(folder: str) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer("okl", instructions=_INSTRUCTIONS, log_level="WARNING")
    tools = _Tools(wired_root(folder) or folder)
    reading: list[Callable[..., str]] = [tools.brief, tools.search, tools.show, tools.gate]
    writing: list[Callable[..., str]] = [tools.record, tools.update, tools.retire, tools.report_outcome]
    for tool in reading + writing:
        hints = ToolAnnotations(read_only_hint=tool in reading, destructive_hint=False, open_world_hint=False)
        server.add_tool(_explaining_failures(tool), annotations=hints, structured_output=False)
    return server


def _explaining_failures(tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK hides the message of any exception but its own."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> str:
        try:
            return tool(**arguments)
        except OklError as error:
            raise ToolError(str(error)) from error

    return call


class _Tools:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def brief(self, task: str = "", paths: list[str] | None = None, error: str = "") -> str:
        """The lessons for a task, for files, or for an error. With none given, for the current changes."""
        config = self._client().config
        names = self._in_checkout(paths or [])
        request: dict[str, object] = {"task": task, "paths": names, "error": error}
        if not (task or names or error):
            request = (work_in_progress(config.root) if config.root else {}) or {"overview": True}
        reply = Briefings(config, "mcp", _PATIENCE_SECONDS).ask(**request)
        return page([lesson["card"] for lesson in reply["lessons"]], reply["notices"]) or "No lesson applies."

    def search(self, query: str, limit: Annotated[int, Field(ge=1, le=50)] = 10) -> str:
        """Find lessons by their words, as before recording one that may exist."""
        client = self._client()
        if content := only_rulebook(client.config):
            reply: dict[str, Any] = {"items": rows_of(parsed(content), query)[:limit]}
        else:
            reply = client.get(
                "/search", repo=client.config.repo, q=query, state=LIVE, limit=limit, for_agent="true"
            )
        lines = [f"{found['id']} ({found['state']}): {found['title']}" for found in reply["items"]]
        return "\n".join(lines) or reply.get("notice") or "No lesson matches."

    def show(self, lesson_id: LessonId) -> str:
        """One lesson in full, with its example and sources."""
        client = self._client()
        if content := only_rulebook(client.config):
            return described(client.config.root, content, lesson_id)
        lesson = client.get(f"/lessons/{quote(lesson_id, safe='')}")
        return _described(lesson, current_branch(client.config.root))

    def gate(self, base: Annotated[str | None, Field(description="A branch, such as main.")] = None) -> str:
        """Check the uncommitted changes for known mistakes. With `base`, all since the branch left it."""
        from okl.engine.gate.output import as_text
        from okl.local.gate.client import check_working_tree

        return as_text(check_working_tree(Path(self._folder), base))

    def record(
        self,
        title: Annotated[str, Field(description="What to do, in one sentence.")],
        body: Annotated[str, Field(description="Why, and when it applies.")] = "",
        kind: Kind = "rule",
        severity: Severity = "medium",
        paths: Scope = None,
        example_path: str | None = None,
        before: Annotated[str | None, Field(description="The code that was wrong.")] = None,
        after: Annotated[str | None, Field(description="What replaced it.")] = None,
    ) -> str:
        """Propose a lasting rule of this project, such as a user's correction. Not for one-off facts."""
        config = self._client().config
        lesson: dict[str, object] = {"title": title, "body": body, "kind": kind, "severity": severity}
        lesson["paths"] = paths or []
        if example_path or before or after:
            if not (example_path and before and (names := self._in_checkout([example_path]))):
                raise Invalid("An example needs `before`, and an `example_path` inside the checkout.")
            lesson["example"] = {"path": names[0], "before": before, "after": after}
        return self._propose("record", repo=config.repo, branch=current_branch(config.root), lesson=lesson)

    def update(
        self,
        lesson_id: LessonId,
        reason: Reason,
        title: str | None = None,
        body: str | None = None,
        severity: Severity | None = None,
        paths: Scope = None,
    ) -> str:
        """Propose new wording or scope for a lesson. Give only what should change."""
        given = {"title": title, "body": body, "severity": severity, "paths": paths}
        changes = {name: value for name, value in given.items() if value is not None}
        return self._propose("update", lesson_id=lesson_id, changes=changes, reason=reason)

    def retire(
        self,
        lesson_id: LessonId,
        kind: Retirement,
        reason: Reason,
        by: Annotated[str | None, Field(description="The successor of a replaced lesson.")] = None,
    ) -> str:
        """Propose to retire a lesson that is wrong, replaced or obsolete."""
        return self._propose("retire", lesson_id=lesson_id, kind=kind, reason=reason, by=by)

    def report_outcome(
        self, lesson_id: LessonId, outcome: Literal["helped", "irrelevant", "wrong"], note: str = ""
    ) -> str:
        """Say what came of a lesson that was shown."""
        client = self._client()
        report = {"repo": client.config.repo, "lesson_id": lesson_id, "outcome": outcome, "note": note}
        client.post("/outcomes", report | {"by_agent": True})
        return f"Noted for {lesson_id}: {outcome}."

    def _in_checkout(self, paths: list[str]) -> list[str]:
        root = checkout_root(self._folder) or self._folder
        return [name for path in paths if (name := inside(root, str(Path(root, path))))]

    def _propose(self, action: str, **proposal: object) -> str:
        return str(self._client().post(f"/proposals/{action}", proposal)["message"])

    def _client(self) -> Client:
        """Settings are read for each call, so that a login takes effect without a restart."""
        return Client(Config(self._folder), _PATIENCE_SECONDS)


def _described(lesson: dict[str, Any], branch: str | None) -> str:
    sources = [source for source in lesson["sources"] if source["trusted"] and not source["withdrawn"]]
    on_its_branch = branch is not None and any(source["branch"] == branch for source in sources)
    standing = f"{lesson['id']} is {lesson['state']}."
    if not (lesson["trusted"] and (lesson["released"] or on_its_branch)):
        return f"{standing} Agents see its words once it has merged and a trusted person stands behind it."
    parts = [f"## {lesson['title']}", f"{standing} {lesson['reason']}", lesson["body"]]
    if lesson["paths"]:
        parts.append(f"Applies to: {', '.join(lesson['paths'])}")
    if example := lesson["example"]:
        parts.append(f"Wrong, in {example['path']}:\n\n{as_code(example['before'])}")
        parts += [f"Right:\n\n{as_code(example['after'])}"] if example["after"] else []
    if links := [source["url"] for source in sources if source["url"] and source["pull"] == "merged"]:
        parts.append(f"Sources: {' '.join(links[-10:])}")
    return "\n\n".join(filter(None, parts))
