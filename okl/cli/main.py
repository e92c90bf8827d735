"""Find the command that was asked for, run it, and turn expected failures into messages."""

import os
import sys
from contextlib import nullcontext
from importlib import import_module
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

from okl.base.errors import OklError
from okl.cli.output import printable
from okl.cli.plain import PLAIN_COMMANDS, bound
from okl.cli.servers import local_store

if TYPE_CHECKING:
    from cyclopts import App

COULD_NOT_RUN, INTERRUPTED = 2, 130
_HELP = """okl turns your pull-request reviews into a rulebook, tells coding agents the rules, and catches \
known mistakes before they are pushed.

Add --help to any command to see its options."""
# As the help lists them. Each command is a module of okl.cli.commands.
_GROUPS = {
    "Start here": ("demo", "learn", "init", "doctor"),
    "While you work": ("brief", "gate", "review", "explain", "verify", "reverify", "drift", "outcome"),
    "Look at lessons": ("list", "show", "search", "stats", "dashboard", "unsure", "proposals"),
    "Change lessons": (
        *("record", "update", "approve", "disable", "enable", "retire", "merge", "split", "link", "undo"),
        *("share", "detector", "import", "export"),
    ),
    "Connect": ("login", "github", "backfill", "replay", "trust", "settings", "ci", "mcp"),
    "Run a server": (
        "serve",
        "status",
        "token",
        "jobs",
        "health",
        "worker",
        "beat",
        "migrate",
        "backup",
        "restore",
        "erase",
    ),
}
COMMANDS = [name for names in _GROUPS.values() for name in names]
# These work with no server running. `learn`, `replay`, `brief` and `review` see to that themselves.
_ON_THE_LOCAL_STORE = {
    *(_GROUPS["Look at lessons"] + _GROUPS["Change lessons"]),
    *("outcome", "trust", "settings", "ci", "jobs", "erase"),
} - {"dashboard"}


def run(arguments: list[str]) -> int:
    try:
        name = arguments[0] if arguments else ""
        with local_store(learns=name == "import") if name in _ON_THE_LOCAL_STORE else nullcontext():
            if name in PLAIN_COMMANDS and (command := bound(_command(name), arguments[1:])):
                return command() or 0
            return _run_with_cyclopts([name] if name in COMMANDS else COMMANDS, arguments)
    except OklError as error:
        print(f"okl: {printable(str(error))}", file=sys.stderr)
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `okl list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _command(name: str) -> Any:
    return import_module(f"okl.cli.commands.{name}{'_' * iskeyword(name)}").command


def build(names: list[str] = COMMANDS) -> "App":
    """Only the command that runs is imported. Help needs them all, so they keep heavy imports inside."""
    from importlib.metadata import version

    from cyclopts import App, Group, Parameter

    app = App(
        name="okl", help=_HELP, version=lambda: version("okl"), default_parameter=Parameter(negative=())
    )
    groups = {title: Group(title, sort_key=position) for position, title in enumerate([*_GROUPS, "About"])}
    app["--help"].group = app["--version"].group = groups["About"]
    for title, listed in _GROUPS.items():
        for name in (name for name in listed if name in names):
            app.command(_command(name), name=name)
            app[name].group, app[name].sort_key = groups[title], listed.index(name)
    if "brief" in names:  # a task or an error may begin with anything
        app["brief"].default_parameter = Parameter(allow_leading_hyphen=True)
    return app


def _run_with_cyclopts(names: list[str], arguments: list[str]) -> int:
    from cyclopts import CycloptsError

    try:
        return int(build(names)(arguments, exit_on_error=False, result_action="return_value") or 0)
    except CycloptsError:
        return COULD_NOT_RUN  # it has printed the cause
