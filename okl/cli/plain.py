"""Read a well-formed command line from a function's signature. Importing cyclopts would outlast the command.

Help, and anything else that is not understood here, is left to cyclopts, which reads the same signature.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NoReturn, get_args, get_origin

# Their modules import no cyclopts, and their parameters have plain types and no other name.
PLAIN_COMMANDS = ("brief", "list", "show")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, message)


def bound(command: Callable[..., Any], arguments: list[str]) -> partial[Any] | None:
    # Asking for the terminal's width costs imports.
    formatter = partial(argparse.HelpFormatter, width=100)
    parser = _Parser(add_help=False, allow_abbrev=False, formatter_class=formatter)
    positional = command.__code__.co_varnames[: command.__code__.co_argcount]
    for name in positional:
        parser.add_argument(name, nargs="?" if command.__defaults__ else None)
    for name, default in (command.__kwdefaults__ or {}).items():
        parser.add_argument(f"--{name}", default=default, **_reading(command.__annotations__[name]))
    try:
        given = vars(parser.parse_args(arguments))
    except argparse.ArgumentError:
        return None
    return partial(command, *[given.pop(name) for name in positional], **given)


def _reading(hint: Any) -> dict[str, Any]:
    if hint is bool:
        return {"action": "store_true"}
    if get_origin(hint) is Literal:
        return {"choices": get_args(hint)}
    if get_origin(hint) is list:
        return _reading(get_args(hint)[0]) | {"action": "append"}
    return _reading(get_args(hint)[0]) if get_args(hint) else {"type": hint}  # the first of `X | None`
