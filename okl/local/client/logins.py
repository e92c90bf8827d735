"""Stored tokens, each filed under the server that issued it."""

import json
import os

from okl.base.errors import Invalid
from okl.base.home import home, write_private


def _path() -> str:
    return os.path.join(home(), "logins.json")


def read_logins() -> tuple[str | None, dict[str, str]]:
    """The default server, and each server's token."""
    if not os.path.exists(_path()):
        return None, {}
    try:
        with open(_path(), "rb") as file:
            stored = json.load(file)
        return stored["default"], dict(stored["tokens"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Invalid(f"{_path()} cannot be read ({error}). Delete it and run `okl login`.") from None


def save_login(url: str, token: str | None, make_default: bool = True) -> None:
    """A token of None forgets the server."""
    default, tokens = read_logins()
    tokens.pop(url, None)
    if token:
        tokens[url] = token
    if (token and make_default) or default not in tokens:
        default = next(reversed(tokens), None)
    write_private(_path(), json.dumps({"default": default, "tokens": tokens}, indent=2).encode())
