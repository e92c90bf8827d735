"""Find the command that was asked for, run it, and turn expected failures into messages."""

import os
import sys
from importlib import import_module
from importlib.metadata import version
from keyword import iskeyword

from cyclopts import App, CycloptsError, Parameter

from okl.base.errors import OklError

COULD_NOT_RUN, INTERRUPTED = 2, 130
# Each is a module of okl.cli.commands.
COMMANDS = (
    *("approve", "backfill", "backup", "beat", "brief", "ci", "dashboard"),
    *("demo", "detector", "disable", "doctor", "drift", "enable", "erase"),
    *("explain", "export", "gate", "github", "health", "import", "init"),
    *("jobs", "learn", "link", "list", "login", "mcp", "merge", "migrate"),
    *("outcome", "proposals", "record", "replay", "restore", "retire", "reverify"),
    *("review", "search", "serve", "settings", "share", "show", "split", "stats"),
    *("status", "token", "trust", "undo", "unsure", "update", "verify"),
    "worker",
)


def build(only: str | None = None) -> App:
    """Only the command that runs is imported. Help needs them all, so they keep heavy imports inside."""
    app = App(
        name="okl",
        help="Learns from pull-request reviews, so that no reviewer has to say the same thing twice.",
        version=lambda: version("okl"),
        default_parameter=Parameter(negative=()),
    )
    for name in [only] if only and only in COMMANDS else COMMANDS:
        module = f"{name}_" if iskeyword(name) else name
        app.command(import_module(f"okl.cli.commands.{module}").command, name=name)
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
