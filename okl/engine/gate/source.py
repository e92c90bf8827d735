"""The text that detectors read: a changed file as a whole, or else each of its hunks."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import groupby

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.engine.gate.fragments import Framing, read_fragment
from okl.engine.gate.pieces import Piece, pieces_of
from okl.engine.gate.words import words_in

# What opens or closes a comment or a string of several lines, in any language.
_DELIMITER = r"""(?m)["`]|'''|/\*|\*/|\[=*\[|\]=*\]|<!--|-->|\{-|-\}|=begin|=end|<<[-~<]?'?[A-Z]|^\W*'\W*$"""


class SourceText:
    """Consecutive lines of a file. Rows count from 0; `fresh` are the rows that the change wrote."""

    def __init__(
        self, lines: list[str], fresh: list[int], hunks: list[Hunk], whole: bool, ends_file: bool = False
    ) -> None:
        self.lines, self.fresh, self.whole = lines, fresh, whole
        self.first_line = 1 if whole else max(hunks[0].new_start, 1)
        self._readings: dict[str, Framing] = {}
        self._hunks, self._ends_file = hunks, ends_file
        self._parsed: dict[str, Piece] = {}

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    @cached_property
    def words(self) -> set[bytes]:
        return words_in(self.text)

    @cached_property
    def reshaped(self) -> bool:
        """Whether the change may have made lines match that it did not write."""
        return reshapes(self._hunks)

    @cached_property
    def _added(self) -> Collection[int]:
        """The fresh rows, and those that were only moved: a line may have left a comment or a string."""
        if len(self.fresh) == len(self.lines):
            return range(len(self.lines))
        return {number - self.first_line for hunk in self._hunks for number, _ in hunk.added()}

    def is_suspect(self, row: int) -> bool:
        """Whether a match here may be new. A hunk cannot show where a moved line came from."""
        return self.is_fresh(row) or (self.whole if row in self._added else self.reshaped)

    @cached_property
    def suspect_text(self) -> str:
        return self.text if self.reshaped else "\n".join([self.lines[row] for row in self._added])

    @cached_property
    def suspect_words(self) -> set[bytes]:
        everything = self.reshaped or len(self._added) == len(self.lines)
        return self.words if everything else words_in(self.suspect_text)

    @cached_property
    def removes(self) -> bool:
        return any(line[0] == "-" for hunk in self._hunks for line in hunk.lines)

    @property
    def removed_text(self) -> str:
        return "\n".join(text for hunk in self._hunks for _, text in hunk.removed())

    @cached_property
    def before(self) -> "SourceText":
        """The same stretch of the file before the change."""
        lines = [self.lines[old] if isinstance(old, int) else old for old in self._old_lines()]
        return SourceText(lines, [], self._hunks, self.whole, self._ends_file)

    @cached_property
    def old_rows(self) -> dict[int, int]:
        """Where each row that the change left alone was before it."""
        return {row: old for old, row in enumerate(self._old_lines()) if isinstance(row, int)}

    def _old_lines(self) -> Iterator[int | str]:
        """Each line before the change: the row that it has now, or its text if it was removed."""
        row = 0
        for hunk in self._hunks:
            empty = all(line[0] == "-" for line in hunk.lines)  # an empty side names the line above
            start = min(max(hunk.new_start - self.first_line + empty, 0), len(self.lines))
            yield from range(row, row := start)
            for line in hunk.lines:
                if line[0] != "+":
                    yield row if line[0] == " " else line[1:]
                row += line[0] != "-"
        yield from range(row, len(self.lines))

    def reading(self, grammar: str) -> Framing:
        if not self.whole and grammar not in self._readings:
            self._readings[grammar] = read_fragment(self.text, grammar, self.first_line == 1, self._ends_file)
        return self._readings.get(grammar, Framing())

    def pieces(self, grammar: str) -> Iterator[Piece]:
        if grammar in self._parsed:
            yield self._parsed[grammar]
            return
        for piece in pieces_of(self.lines, grammar, self.reading(grammar)):
            if len(piece.rows) == len(self.lines):
                self._parsed[grammar] = piece
            yield piece

    def is_fresh(self, row: int) -> bool:
        return self.first_fresh(row, row) is not None

    def first_fresh(self, first_row: int, last_row: int) -> int | None:
        at = bisect_left(self.fresh, first_row)
        return self.fresh[at] if at < len(self.fresh) and self.fresh[at] <= last_row else None


def sources_of(file: FileDiff, content: str | None) -> list[SourceText]:
    """The whole file if the content agrees with the diff, and otherwise one source for each hunk."""
    if file.status == "deleted" or not (any(map(_adds, file.hunks)) or reshapes(file.hunks)):
        return []
    fresh = _fresh_lines(file)
    if content is not None and _agrees(lines := split_lines(content), file.hunks):
        return [
            SourceText(lines, sorted(number - 1 for numbers in fresh for number in numbers), file.hunks, True)
        ]
    return [
        SourceText(
            hunk.new_lines(),
            [number - hunk.new_start for number in numbers],
            [hunk],
            file.status == "added",
            _ends(file, hunk),
        )
        for hunk, numbers in zip(file.hunks, fresh, strict=True)
        if _adds(hunk) or (reshapes([hunk]) and hunk.new_lines())
    ]


def _ends(file: FileDiff, hunk: Hunk) -> bool:
    """git shows three lines on either side of a change, unless the file ends first."""
    marks = "".join(line[0] for line in hunk.lines)
    above, below = (len(marks) - len(rest) for rest in (marks.lstrip(), marks.rstrip()))
    return file.blob is not None and not hunk.truncated and below < above == 3


def _adds(hunk: Hunk) -> bool:
    return any(line[0] == "+" for line in hunk.lines)


def all_new(content: str) -> SourceText:
    lines = split_lines(content)
    return SourceText(lines, list(range(len(lines))), [], True)


def reshapes(hunks: list[Hunk]) -> bool:
    """Whether an edit drops a waiver or an argument, or opens or closes a comment or string, round other lines."""
    for hunk in hunks:
        if not hunk.old_start and hunk.lines and hunk.lines[0][0] == "+" and len(hunks) == 1:
            continue  # a new file, or the new top of one
        for changed, run in groupby(hunk.lines, key=lambda line: line[0] != " "):
            if changed and _reshapes(list(run)):
                return True
    return False


def _reshapes(run: list[str]) -> bool:
    removed = "\n".join(line[1:] for line in run if line[0] == "-")
    drops_argument = run[-1][0] == "-" and removed.rstrip().endswith(",")
    marks = re.findall(_DELIMITER, "\n".join(line[1:] for line in run))
    return drops_argument or "okl:" in removed.lower() or len(marks) % 2 == 1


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
