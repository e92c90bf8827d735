import os
import sys
from pathlib import Path

from okl.base.errors import Invalid, Unavailable
from okl.cli.output import print_json, say
from okl.cli.rendering import Json
from okl.cli.servers import local_store, names_a_server
from okl.engine.briefing.page import page
from okl.local.agents.briefings import Briefings
from okl.local.agents.checkout import work_in_progress
from okl.local.client.config import Config
from okl.local.client.http import Client

_PATIENCE, _PATIENCE_WITH_A_MODEL = 60, 180


def command(
    task: str | None = None,
    *,
    path: list[str] | None = None,
    diff: str | None = None,
    error: str | None = None,
    pr: int | None = None,
    limit: int | None = None,
    budget: int | None = None,
    explain: bool = False,
    checklist: bool = False,
    repo: str | None = None,
    json: bool = False,
) -> None:
    """Show what an agent would be told for a task, files, a diff or an error.

    With none of those, it briefs on this checkout's uncommitted changes, or else lists the general rules.

    Parameters
    ----------
    task
        What you are about to do, in words.
    path
        A file that you will change. May be repeated.
    diff
        A file that holds a unified diff, or - for standard input.
    error
        The output of a command that failed, or - for standard input.
    pr
        Your pull request, to include what its own review has raised.
    limit
        At most this many lessons. Otherwise, as many as the budget holds.
    budget
        At most about this many tokens.
    explain
        Say why each lesson ranked.
    checklist
        Have the server's reader rerank the lessons and write a checklist.
    repo
        owner/name. By default, this checkout's.
    json
        Print JSON, for programs.
    """
    config = Config(repo=repo)
    about: Json = {
        "task": task,
        "paths": [_from_root(each, config.root) for each in path or ()],
        "diff": diff and _read(diff),
        "error": _read(error) if error == "-" else error,
    }
    if all(given is None for given in (task, path, diff, error)):
        about = work_in_progress(config.root) if config.root else {}
        about["overview"] = not about.get("paths")
    options = {"pr": pr, "limit": limit, "budget": budget, "explain": explain, "checklist": checklist}
    request = about | {name: value for name, value in options.items() if value is not None}
    reply = _briefing(config, request, _PATIENCE_WITH_A_MODEL if checklist else _PATIENCE)
    cards = [lesson["card"] + (_why(lesson) if explain else "") for lesson in reply["lessons"]]
    steps = [
        step for step in reply["checklist"] if any(f"({each['id']})" in step for each in reply["lessons"])
    ]
    reply["markdown"] = page(cards, reply["notices"], steps)
    if json:
        print_json(reply)
        return
    for line in (reply["markdown"] or "No lesson applies.").split("\n"):
        say(line, "bold" if line.startswith("##") else "")


def _briefing(config: Config, request: Json, patience: float) -> Json:
    """What agents get comes first. They cannot reach the local store, so it is the last resort."""
    try:
        return Briefings(config, "cli", patience).ask(**request)
    except Unavailable:
        if names_a_server(config):
            raise
    with local_store():
        Client(config).get("/whoami")
        reply = Briefings(config, "cli", patience).ask(**request)
    print(
        "Agents are told this only after `okl export rulebook`, or while `okl serve` runs.", file=sys.stderr
    )
    return reply


def _read(name: str) -> str:
    try:
        return (sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()).decode(errors="replace")
    except OSError as error:
        raise Invalid(f"{name} cannot be read: {error.strerror}.") from None


def _from_root(path: str, root: str | None) -> str:
    """Lessons name files from the top of the repository, wherever the command is run."""
    if root and (Path(path).is_absolute() or not Path(root, path).exists() or Path(path).exists()):
        return os.path.relpath(Path(path).resolve(), Path(root).resolve())
    return path


def _why(lesson: Json) -> str:
    parts = sorted(lesson["signals"].items(), key=lambda part: -part[1])
    signals = ", ".join(f"{name} {value:+.1f}" for name, value in parts)
    if lesson.get("form") == "line":
        return f"\n  Why: {lesson['reason']}."
    return f"\nWhy: {lesson['reason']}. Score {lesson['score']:.1f}{f' = {signals}' if signals else ''}."
