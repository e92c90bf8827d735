"""Show what an import would store, and let rows be ticked and unticked."""

import re

from okl.cli.asking import answer_to
from okl.cli.output import say
from okl.engine.exchange.values import ImportReport, Previewed

_MOST_SHOWN, _LONGEST_LEFT_OUT = 200, 160
_CHANGES = {
    "new": "new",
    "edited": "updates",
    "confirmed": "makes active",
    "retired": "retires",
    "same": "is",
}


def print_preview(report: ImportReport) -> list[Previewed]:
    """Returns the rows in the order of their numbers."""
    changes = [row for row in report.lessons if row.change != "same"]
    rows = [*changes[:_MOST_SHOWN], *report.unticked[:_MOST_SHOWN]]
    for number, row in enumerate(rows, 1):
        if row is next(iter(report.unticked), None):
            say("\nLeft out:", "bold")
        _print_row(f"{number:>3} [{'x' if row.ticked else ' '}]", row)
    for out in report.left_out[:_MOST_SHOWN]:
        say(f"Left out {out.file}, {out.place}: {out.why} {out.text[:_LONGEST_LEFT_OUT]}".strip(), "dim")
    if more := sum(max(len(each) - _MOST_SHOWN, 0) for each in (changes, report.unticked, report.left_out)):
        say(f"And {more:,} more; --json lists all.", "dim")
    for note in report.notes:
        say(note, "dim")
    changed = f", {report.changed:,} to change" if report.changed else ""
    left = len(report.unticked) + len(report.left_out)
    say(
        f"{report.new:,} new, {report.known:,} already known{changed}{f', {left:,} left out' if left else ''}."
    )
    return rows


def _print_row(box: str, row: Previewed) -> None:
    scope = ", ".join([*row.paths, *filter(None, [row.language])])
    title = (
        row.title
        if row.ticked or len(row.title) <= _LONGEST_LEFT_OUT
        else f"{row.title[:_LONGEST_LEFT_OUT]}…"
    )
    say(f"{box} {title}" + (f" ({scope})" if scope else ""))
    change = f"{_CHANGES[row.change]} {row.lesson or ''}".strip() if row.ticked else ""
    say(" " * 8 + " · ".join(filter(None, [change, f"{row.file} {row.place}".strip(), row.why])), "dim")


def choose_ticks(rows: list[Previewed]) -> dict[str, bool] | None:
    """The rows that were changed, by key. None if nothing is to be imported."""
    ticks: dict[str, bool] = {}
    while answer := answer_to("Import the ticked rows? [y/N, or numbers such as 2 5-7 to tick or untick]"):
        if not re.fullmatch(r"[0-9 ,-]+", answer):
            return ticks if answer.lower() in ("y", "yes") else None
        ranges = [
            (int(first), int(last or first))
            for first, last in re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", answer)
        ]
        for number, row in enumerate(rows, 1):
            if any(first <= number <= last for first, last in ranges):
                if row.key:
                    row.ticked = ticks[row.key] = not row.ticked
                    _print_row(f"{number:>3} [{'x' if row.ticked else ' '}]", row)
                else:
                    say(f"Row {number} follows an edit of the file. Edit the file to change it.")
    return None
