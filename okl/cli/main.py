"""Find the command that was asked for, run it, and turn expected failures into messages."""

import os
import sys
from importlib import import_module
from importlib.metadata import version
from keyword import iskeyword

from cyclopts import App, CycloptsError, Group, Parameter

from okl.base.errors import OklError

COULD_NOT_RUN, INTERRUPTED = 2, 130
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
_ORDERED = {Group(title, sort_key=position): names for position, (title, names) in enumerate(_GROUPS.items())}
COMMANDS = {name: group for group, names in _ORDERED.items() for name in names}
_ABOUT = Group("About", sort_key=len(_GROUPS))


def build(only: str | None = None) -> App:
    """Only the command that runs is imported. Help needs them all, so they keep heavy imports inside."""
    app = App(
        name="okl",
        help=(
            "okl turns your pull-request reviews into a rulebook, tells coding agents the rules, and catches "
            "known mistakes before they are pushed.\n\nAdd --help to any command to see its options."
        ),
        version=lambda: version("okl"),
        default_parameter=Parameter(negative=()),
    )
    for flag in ("--help", "--version"):
        app[flag].group = _ABOUT
    for position, name in enumerate([only] if only and only in COMMANDS else COMMANDS):
        module = f"{name}_" if iskeyword(name) else name
        app.command(import_module(f"okl.cli.commands.{module}").command, name=name)
        app[name].group, app[name].sort_key = COMMANDS[name], position
    return app


def run(arguments: list[str]) -> int:
    try:
        app = build(arguments[0] if arguments else None)
        return int(app(arguments, exit_on_error=False, result_action="return_value") or 0)
    except CycloptsError:
        return COULD_NOT_RUN  # it has printed the cause
    except OklError as error:
        from okl.cli.output import printable

        print(f"okl: {printable(str(error))}", file=sys.stderr)
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `okl list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
