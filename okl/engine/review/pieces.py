"""Lay a file's change out for a reader: numbered, redacted, and in pieces that fit a question."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from okl.base.diff import FileDiff, split_lines
from okl.base.text.sanitise import clean_code

_CONTEXT, _LINES_OF_A_PIECE, _LONGEST_LINE, _MOST_REMOVED = 12, 400, 300, 30


class Row(NamedTuple):
    mark: str  # as in a diff
    number: int  # in the new file; for a removed line, that of the line after it
    text: str


class Piece(NamedTuple):
    path: str
    is_new: bool
    rows: list[Row]

    @property
    def added(self) -> dict[int, str]:
        return {row.number: row.text for row in self.rows if row.mark == "+"}

    @property
    def size(self) -> int:
        return sum(len(row.text) + 10 for row in self.rows)

    def lines(self) -> Iterator[str]:
        expected = None
        for mark, number, text in self.rows:
            if expected is not None and number > expected:
                yield "..."
            expected = number + (mark != "-")
            yield f"- {text}" if mark == "-" else f"{mark.strip()}{number}: {text}"


def pieces_of(file: FileDiff, content: str | None) -> Iterator[Piece]:
    """`content` is the file's whole new text, if that is at hand."""
    rows = _rows(file, content)
    for start in range(0, len(rows), _LINES_OF_A_PIECE):
        if (piece := Piece(file.path, file.status == "added", rows[start : start + _LINES_OF_A_PIECE])).added:
            yield piece


def _rows(file: FileDiff, content: str | None) -> list[Row]:
    added, lines, removed = dict(file.added()), dict[int, str](), defaultdict[int, list[str]](list)
    for hunk in file.hunks:
        lines.update(enumerate(_redacted(hunk.new_lines()), hunk.new_start))
        number, old = hunk.new_start + (not hunk.new_lines()), iter(_redacted(hunk.old_lines()))
        for line in hunk.lines:
            was = next(old, "") if line[0] != "+" else ""
            removed[number] += [was] * (line[0] == "-")
            number += line[0] != "-"
    whole = split_lines(content or "")
    if all(whole[number - 1 : number] == [text] for number, text in added.items()):
        lines.update(enumerate(_redacted(whole), 1))
    near = {at for number in added for at in range(number - _CONTEXT, number + _CONTEXT + 1)}
    rows = []
    for number in sorted(near):
        rows += [Row("-", number, text) for text in removed.get(number, [])[:_MOST_REMOVED]]
        rows += [Row("+" if number in added else " ", number, lines[number])] if number in lines else []
    return rows


def _redacted(lines: list[str]) -> list[str]:
    """Together, since a secret may span lines."""
    return [line[:_LONGEST_LINE] for line in clean_code("\n".join(lines)).split("\n")][: len(lines)]
