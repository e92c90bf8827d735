"""Find the command that was asked for, run it, and turn expected failures into messages."""

import os
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import version

from cyclopts import App, CycloptsError, Parameter

from okl.cli import commands
from okl.errors import OklError

COULD_NOT_RUN, INTERRUPTED = 2, 130


def build(only: str | None = None) -> App:
    """Only the command that runs is imported. Help needs them all, so they keep heavy imports inside."""
    app = App(
        name="okl",
        help="Learns from pull-request reviews, so that no reviewer has to say the same thing twice.",
        version=lambda: version("okl"),
        default_parameter=Parameter(negative=()),
    )
    modules = {
        found.name.rstrip("_").replace("_", "-"): found.name
        for found in pkgutil.iter_modules(commands.__path__)
    }
    for name in [only] if only in modules else modules:
        app.command(import_module(f"{commands.__name__}.{modules[name]}").command, name=name)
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
