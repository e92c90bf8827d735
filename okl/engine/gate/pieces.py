"""Parse a text. A tree takes some 70 times the memory of its text, so a large one is read piece by piece."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from okl.base.errors import TooLarge
from okl.engine.gate.fragments import Framing
from okl.engine.gate.grammars import parse
from okl.engine.gate.places import Places

if TYPE_CHECKING:
    from ast_grep_py import SgNode

LARGEST_PARSE = 1_000_000
_PIECE = 250_000


class Piece:
    """The tree starts at the first of `rows`, after `opening`, and may go on past the last."""

    def __init__(self, tree: "SgNode", rows: range, opening: str) -> None:
        self.tree, self.rows, self._opening = tree, rows, opening

    @cached_property
    def _places(self) -> Places:
        return Places(self.tree)

    def place_at(self, row: int, column: int) -> str:
        row -= self.rows.start
        return self._places.at(row, column + (0 if row else len(self._opening)))


def pieces_of(lines: list[str], grammar: str, framing: Framing) -> Iterator[Piece]:
    """Each ends where a top-level statement or definition does."""
    offsets = list(accumulate(map(len, lines), initial=0))
    start, opening = 0, framing.opening
    size = usual = min(_PIECE, LARGEST_PARSE)
    while (end := bisect_right(offsets, offsets[start] + size) - 1) < len(lines):
        tree = parse(opening + "\n".join(lines[start:end]), grammar)
        if whole := _whole_rows(tree, end - start):
            yield Piece(tree, range(start, start + whole), opening)
            start, size, opening = start + whole, usual, "<?php " if grammar == "php" else ""
        elif size < LARGEST_PARSE:
            size = LARGEST_PARSE
        else:
            raise TooLarge(f"One part of the file is too large to parse: over {LARGEST_PARSE:,} characters.")
    text = opening + "\n".join(lines[start:]) + "\n" + framing.closing
    yield Piece(parse(text, grammar), range(start, len(lines)), opening)


def _whole_rows(tree: "SgNode", rows: int) -> int:
    """Up to a statement about halfway, well clear of whatever the parser made of the cut."""
    start = 0
    for child in tree.named_children():
        start = child.range().start.line
        if start > rows // 2:
            break
    return start
