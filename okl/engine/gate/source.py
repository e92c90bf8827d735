"""The text that detectors read: a changed file as a whole, or else each of its hunks."""

from bisect import bisect_left
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.base.errors import TooLarge
from okl.engine.gate.fragments import Framing, read_fragment
from okl.engine.gate.grammars import parse
from okl.engine.gate.places import Places
from okl.engine.gate.words import words_in

if TYPE_CHECKING:
    from ast_grep_py import SgNode

LARGEST_PARSE = 8_000_000


class SourceText:
    """Consecutive lines of a file. Rows count from 0; `fresh` are the rows that the change wrote."""

    def __init__(self, lines: list[str], fresh: list[int], hunks: list[Hunk], whole: bool) -> None:
        self.lines, self.fresh, self.whole = lines, fresh, whole
        self.first_line = 1 if whole else max(hunks[0].new_start, 1)
        self._readings: dict[str, Framing] = {}
        self._hunks = hunks
        self._trees: dict[str, SgNode] = {}
        self._places: dict[str, Places] = {}

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    @cached_property
    def words(self) -> set[bytes]:
        return words_in(self.text)

    @cached_property
    def fresh_text(self) -> str:
        return "\n".join([self.lines[row] for row in self.fresh])

    @cached_property
    def fresh_words(self) -> set[bytes]:
        return self.words if len(self.fresh) == len(self.lines) else words_in(self.fresh_text)

    @cached_property
    def removes(self) -> bool:
        return any(line[0] == "-" for hunk in self._hunks for line in hunk.lines)

    @cached_property
    def before(self) -> "SourceText":
        """The same stretch of the file before the change."""
        lines: list[str] = []
        row = 0
        for hunk in self._hunks:
            new = hunk.new_lines()
            start = max(hunk.new_start - self.first_line + (not new), 0)  # an empty side names the line above
            lines += self.lines[row:start] + hunk.old_lines()
            row = start + len(new)
        return SourceText(lines + self.lines[row:], [], self._hunks, self.whole)

    def reading(self, grammar: str) -> Framing:
        if not self.whole and grammar not in self._readings:
            self._readings[grammar] = read_fragment(self.text, grammar, self.first_line == 1)
        return self._readings.get(grammar, Framing())

    def tree(self, grammar: str) -> "SgNode":
        if grammar not in self._trees:
            if len(self.text) > LARGEST_PARSE:
                raise TooLarge(f"The file is too large to parse: the limit is {LARGEST_PARSE:,} characters.")
            reading = self.reading(grammar)
            self._trees[grammar] = parse(reading.opening + self.text + reading.closing, grammar)
        return self._trees[grammar]

    def places(self, grammar: str) -> Places:
        if grammar not in self._places:
            self._places[grammar] = Places(self.tree(grammar))
        return self._places[grammar]

    def first_fresh(self, first_row: int, last_row: int) -> int | None:
        at = bisect_left(self.fresh, first_row)
        return self.fresh[at] if at < len(self.fresh) and self.fresh[at] <= last_row else None


def sources_of(file: FileDiff, content: str | None) -> list[SourceText]:
    """The whole file if the content agrees with the diff, and otherwise one source for each hunk."""
    fresh = _fresh_lines(file)
    if not any(fresh):
        return []
    if content is not None and _agrees(lines := split_lines(content), file.hunks):
        return [
            SourceText(lines, sorted(number - 1 for numbers in fresh for number in numbers), file.hunks, True)
        ]
    return [
        SourceText(
            hunk.new_lines(), [number - hunk.new_start for number in numbers], [hunk], file.status == "added"
        )
        for hunk, numbers in zip(file.hunks, fresh, strict=True)
        if numbers
    ]


def _fresh_lines(file: FileDiff) -> list[list[int]]:
    """Each hunk's added lines, less those that were only moved, re-indented or given another line ending."""
    removed = Counter(text.strip() for _, text in file.removed())
    fresh: list[list[int]] = []
    for hunk in file.hunks:
        fresh.append([])
        for number, text in hunk.added():
            if removed and removed.get(text := text.strip()):
                removed[text] -= 1
            else:
                fresh[-1].append(number)
    return fresh


def _agrees(lines: list[str], hunks: list[Hunk]) -> bool:
    for hunk in hunks:
        new, start = hunk.new_lines(), hunk.new_start - 1
        if start == 0 and new:
            new[0] = new[0].removeprefix("\ufeff")
        if new != lines[start : start + len(new)]:
            return False
    return True
