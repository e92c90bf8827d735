"""Read a well-formed command line from a function's signature. Importing cyclopts would outlast the command.

Help, and anything else that is not understood here, is left to cyclopts, which reads the same signature.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal, get_args, get_origin

# Their modules import no cyclopts, and their parameters have plain types and no other name.
PLAIN_COMMANDS = ("brief", "list", "show")


def bound(command: Callable[..., Any], arguments: list[str]) -> partial[Any] | None:
    try:
        positional, options = _read(command, iter(arguments))
    except ValueError:
        return None
    most = command.__code__.co_argcount
    fits = most - len(command.__defaults__ or ()) <= len(positional) <= most
    is_given_twice = options.keys() & command.__code__.co_varnames[: len(positional)]
    return partial(command, *positional, **options) if fits and not is_given_twice else None


def _read(command: Callable[..., Any], words: Iterator[str]) -> tuple[list[str], dict[str, Any]]:
    hints = {f"--{name}": command.__annotations__[name] for name in _names(command)}
    positional, options = [], dict[str, Any]()
    for word in words:
        if not word.startswith("-"):
            positional.append(word)
            continue
        option, is_joined, text = word.partition("=")
        hint, name = hints.get(option), option.removeprefix("--")
        if hint is None or (hint is bool and is_joined):
            raise ValueError(word)
        value = True if hint is bool else _converted(text if is_joined else _next_value(words), hint)
        if name in options and not isinstance(value, list):
            raise ValueError(word)
        options[name] = options[name] + value if name in options else value
    return positional, options


def _names(command: Callable[..., Any]) -> tuple[str, ...]:
    code = command.__code__
    return code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount]


def _next_value(words: Iterator[str]) -> str:
    if (word := next(words, None)) is None or (word.startswith("-") and word != "-"):
        raise ValueError(word)
    return word


def _converted(text: str, hint: Any) -> Any:
    if get_origin(hint) is Literal:
        if text not in get_args(hint):
            raise ValueError(text)
        return text
    if get_origin(hint) is list:
        return [_converted(text, get_args(hint)[0])]
    return _converted(text, get_args(hint)[0]) if get_args(hint) else hint(text)  # the first of `X | None`
