"""Matches on added lines that are no new mistake: generated or moved code, and exported lessons."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property

from okl.base.diff import FileDiff
from okl.base.scope import covers
from okl.engine.gate.generated import is_marked_generated, says_it_is_generated
from okl.engine.gate.values import Detector, Finding, Unchecked
from okl.engine.gate.waivers import reason_in

_EXPORTED_LESSON = r"- L-\d+: "


class Exemptions:
    def __init__(
        self, files: Sequence[FileDiff], contents: Mapping[str, str], attributes: Callable[[], str | None]
    ) -> None:
        self._files = {file.path: file for file in files}
        self._contents, self._attributes = contents, cache(attributes)
        self._generated: dict[str, bool] = {}
        self._added: dict[str, dict[int, str]] = {}
        self._spent: set[tuple[str, str, int]] = set()

    def cover(self, outcome: Finding | Unchecked, detector: Detector) -> bool:
        if detector.kind != "frozen" and self._is_generated(outcome.path):
            return True
        if isinstance(outcome, Unchecked):
            return False
        is_exported = outcome.path.endswith((".md", ".mdc")) and re.match(_EXPORTED_LESSON, outcome.code)
        return bool(is_exported) or self._was_moved(outcome, detector)

    def notices(self) -> list[str]:
        paths = [path for path, is_generated in self._generated.items() if is_generated]
        more = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
        return [f"Detectors left generated code alone: {path}{more}." for path in paths[:1]]

    def _is_generated(self, path: str) -> bool:
        if path not in self._generated:
            says_so = says_it_is_generated(self._files[path], self._contents.get(path))
            self._generated[path] = says_so or is_marked_generated(path, self._attributes())
        return self._generated[path]

    def _was_moved(self, finding: Finding, detector: Detector) -> bool:
        """Each line that another file lost excuses one finding."""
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
