"""Where patterns match in whole files, as if all of them were new."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.engine.detectors.values import HITS_KEPT, Hit, MatchCount
from okl.engine.gate.engine import Engine, in_scope
from okl.engine.gate.findings import by_block
from okl.engine.gate.values import Detector, Finding, Unchecked


class Survey:
    """One pass over paths and their texts. Detectors are known by their position."""

    def __init__(self, detectors: Sequence[Detector], files: Iterable[tuple[str, str]]) -> None:
        self._detectors = [replace(detector, id=index) for index, detector in enumerate(detectors)]
        self._lines = Counter[str]()
        self.hits: dict[int | None, list[Hit]] = defaultdict(list)
        self.unchecked: list[Unchecked] = []
        engine = Engine(self._detectors)
        for path, text in files:
            lines = [f"+{line}" for line in split_lines(text)]
            self._lines[path] = len(lines)
            outcomes = list(engine.outcomes([FileDiff(path, [Hunk(0, 1, "", lines)], "added")], {path: text}))
            self.unchecked += [each for each in outcomes if isinstance(each, Unchecked)]
            for found in by_block(e for e in outcomes if isinstance(e, Finding) and e.reason is None):
                self.hits[found.detector_id].append(Hit(path, found.line, found.code))

    def tally(self, index: int) -> MatchCount:
        lines = [n for path, n in self._lines.items() if any(in_scope([self._detectors[index]], path))]
        hits = {hit.path: hit for hit in self.hits[index]}
        return MatchCount(sum(lines), len(lines), len(hits), tuple(hits.values())[:HITS_KEPT])
