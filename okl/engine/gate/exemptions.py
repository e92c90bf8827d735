"""Matches on added lines that are no new mistake: code moved from another file, and exported lessons."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from okl.base.diff import FileDiff
from okl.base.scope import covers
from okl.engine.gate.values import Detector, Finding
from okl.engine.gate.waivers import reason_in

_EXPORTED_LESSON = r"- L-\d+: "


class Exemptions:
    def __init__(self, files: Sequence[FileDiff]) -> None:
        self._files = {file.path: file for file in files}
        self._added: dict[str, dict[int, str]] = {}
        self._spent: set[tuple[str, str, int]] = set()

    def cover(self, finding: Finding, detector: Detector) -> bool:
        """Each line that another file lost excuses one finding."""
        if finding.path.endswith((".md", ".mdc")) and re.match(_EXPORTED_LESSON, finding.code):
            return True
        if finding.kind not in ("ast", "regex") or not self._lost:
            return False
        if finding.path not in self._added:
            self._added[finding.path] = dict(_with_words(self._files[finding.path].added()))
        added = self._added[finding.path]
        texts = [added[line] for line in range(finding.line, finding.end_line + 1) if line in added]
        if not (texts and all(text in self._lost for text in texts)):
            return False
        for path, number, above in self._lost[texts[0]]:
            # Where the detector did not look, or was waived, the line was never accepted as it is now.
            judged = path != finding.path and covers(detector.paths, detector.language, path)
            unwaived = finding.reason is None and reason_in(above, detector)
            if judged and not unwaived and (line := (finding.lesson_id, path, number)) not in self._spent:
                self._spent.add(line)
                return True
        return False

    @cached_property
    def _lost(self) -> dict[str, list[tuple[str, int, str]]]:
        """For each text, the files that lost it, at which line, and the removed line before it."""
        lost = defaultdict(list)
        for file in self._files.values():
            removed = dict(_with_words(file.removed()))
            put_back = Counter(text.strip() for _, text in file.added()) if removed else Counter[str]()
            for number, text in removed.items():
                put_back[text] -= 1
                if put_back[text] < 0:
                    lost[text].append((file.old_path or file.path, number, removed.get(number - 1, "")))
        return lost


def _with_words(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(number, text.strip()) for number, text in lines if any(map(str.isalnum, text))]
