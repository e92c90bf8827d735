"""Matches on added lines that are no new mistake: code moved from another file, and exported lessons."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from okl.base.diff import FileDiff
from okl.engine.gate.values import Finding

_EXPORTED_LESSON = r"- L-\d+: "


class Exemptions:
    def __init__(self, files: Sequence[FileDiff]) -> None:
        self._files = files
        self._by_path = {file.path: file for file in files}
        self._moved: dict[str, dict[int, bool]] = {}

    def cover(self, finding: Finding) -> bool:
        if finding.path.endswith((".md", ".mdc")) and re.match(_EXPORTED_LESSON, finding.code):
            return True
        if not self._removed_from:
            return False
        if finding.path not in self._moved:
            self._moved[finding.path] = self._moves_into(self._by_path[finding.path])
        moved = self._moved[finding.path]
        lines = [moved[line] for line in range(finding.line, finding.end_line + 1) if line in moved]
        return bool(lines) and all(lines)

    @cached_property
    def _removed_from(self) -> dict[tuple[str, str], set[str]]:
        """The files that lost each pair of lines."""
        paths = defaultdict(set)
        for file in self._files:
            for pair in pairwise(text for _, text in _with_words(file.removed())):
                paths[pair].add(file.path)
        return paths

    def _moves_into(self, file: FileDiff) -> dict[int, bool]:
        """Whether each added line came from elsewhere. One line alone may be the same by chance."""
        added = _with_words(file.added())
        moved = dict.fromkeys((number for number, _ in added), False)
        for (first, one), (second, other) in pairwise(added):
            if any(path != file.path for path in self._removed_from.get((one, other), ())):
                moved[first] = moved[second] = True
        return moved


def _with_words(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(number, text.strip()) for number, text in lines if any(map(str.isalnum, text))]
