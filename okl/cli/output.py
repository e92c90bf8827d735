"""Print for people or for programs. Users' text is never read as markup or terminal codes."""

import json
import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def say(text: str = "", style: str = "") -> None:
    console.print(Text(printable(text), style))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Wraps to a terminal's width. In a pipe, each row stays on one line."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for position, heading in enumerate(headings, 1):
        table.add_column(heading, overflow="fold", no_wrap=position < len(headings))
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    if console.is_terminal:
        console.print(table, soft_wrap=False)
        return
    wide = Console(width=10_000)
    with wide.capture() as captured:
        wide.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
