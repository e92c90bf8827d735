"""Print for people or for programs. Users' text is never read as markup or terminal codes."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from textwrap import wrap

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_NARROWEST_COLUMN = 20


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def say(text: str = "", style: str = "") -> None:
    text, codes = printable(text), ";".join(str(_STYLES[word]) for word in style.split())
    print(f"\x1b[{codes}m{text}\x1b[0m" if style and _shows_styles() else text, flush=True)


def _shows_styles() -> bool:
    """Of the Windows consoles, only Windows Terminal reads the codes unasked."""
    is_able = "WT_SESSION" in os.environ if os.name == "nt" else os.environ.get("TERM") != "dumb"
    return is_able and sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column wraps to a terminal's width. In a pipe, each row stays on one line."""
    table = [[re.sub(r"\s", " ", printable(str(cell))) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)][:-1]
    room = os.get_terminal_size(sys.stdout.fileno()).columns - sum(widths) if sys.stdout.isatty() else 0
    for row in table:
        last = wrap(row[-1], room) if room >= _NARROWEST_COLUMN else row[-1:]
        line = "".join(map(str.ljust, row, widths)) + f"\n{' ' * sum(widths)}".join(last)
        say(line.rstrip(), "bold" if row is table[0] else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
