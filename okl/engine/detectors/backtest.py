"""Try patterns on code that the team accepted. A pattern that accepted code is full of is no rule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.base.scope import path_matcher
from okl.engine.detectors.values import Backtest, Hit, MatchCount, Origin, Outcome, Sample
from okl.engine.gate.companions import missing_companion
from okl.engine.gate.engine import Engine, in_scope
from okl.engine.gate.values import Detector, Unchecked

# Finding nothing in less code than this says nothing about a pattern.
FEWEST_BRANCH_LINES = 200
FEWEST_MERGED_LINES = 2000
FEWEST_MERGED_PULLS = 10
FEWEST_COMPANION_PULLS = 5
_SHARE_PER_SUPPORT, _LARGEST_SHARE = 0.01, 0.03
_HITS_KEPT = 20


class Survey:
    """Where some detectors match in a body of code, found in one pass over it."""

    def __init__(self, detectors: Sequence[Detector], samples: Iterable[Sample]) -> None:
        self._detectors = [replace(detector, id=index) for index, detector in enumerate(detectors)]
        self._lines: dict[str, Counter[int | None]] = defaultdict(Counter)
        self._hits: dict[int | None, dict[Hit, None]] = defaultdict(dict)
        self._scopes: dict[object, Counter[int | str]] = {}
        self.unchecked: list[Unchecked] = []
        engine = Engine(self._detectors)
        for sample in samples:
            self._read(engine, sample)

    def _read(self, engine: Engine, sample: Sample) -> None:
        lines = split_lines(sample.text)
        self._lines[sample.path][sample.pr] += len(lines)
        file = FileDiff(sample.path, [Hunk(0, 1, "", [f"+{line}" for line in lines])], "added")
        for found in engine.outcomes([file], {sample.path: sample.text}):
            if isinstance(found, Unchecked):
                self.unchecked.append(found)
            elif found.reason is None:
                line = sample.first_line + found.line - 1
                self._hits[found.detector_id][Hit(sample.path, line, found.code, sample.pr)] = None

    def hits(self, index: int) -> list[Hit]:
        return list(self._hits[index])

    def tally(self, index: int, own_pulls: frozenset[int] = frozenset()) -> MatchCount:
        """`own_pulls` taught the lesson, so their code was objected to, not accepted."""
        lines = {
            place: n for place, n in self._in_scope(self._detectors[index]).items() if place not in own_pulls
        }
        hits = {hit.pr or hit.path: hit for hit in self.hits(index) if hit.pr not in own_pulls}
        return MatchCount(sum(lines.values()), len(lines), len(hits), tuple(hits.values())[:_HITS_KEPT])

    def _in_scope(self, detector: Detector) -> Counter[int | str]:
        """Lines by place. Many detectors share a scope."""
        scope = detector.language, detector.paths
        if scope not in self._scopes:
            lines = self._scopes[scope] = Counter[int | str]()
            for path, by_pull in self._lines.items():
                if any(in_scope([detector], path)):
                    lines.update({pr or path: count for pr, count in by_pull.items()})
        return self._scopes[scope]


def judge(merged: MatchCount, branch: MatchCount | None, origin: Origin, objected_pulls: int) -> Backtest:
    """Old instances linger and reviewers miss new ones, so a well-supported pattern is allowed a few."""
    stated = origin in ("person", "words")
    support = stated + max(objected_pulls, 1) if stated or objected_pulls > 1 else 0
    outcome, reason = _outcome(merged, branch, min(support * _SHARE_PER_SUPPORT, _LARGEST_SHARE))
    return Backtest(outcome=outcome, reason=reason, merged=merged, branch=branch)


def _outcome(merged: MatchCount, branch: MatchCount | None, share: float) -> tuple[Outcome, str]:
    in_pulls = f"it matches in {merged.places_hit} of {merged.places} other merged pull requests"
    if merged.places_hit > max(1, merged.places * share):
        return "failed", in_pulls
    if branch:
        in_files = f"it matches in {branch.places_hit} of {branch.places} files on the default branch"
        if branch.places_hit > max(1, branch.places * share):
            return "failed", in_files
        if branch.lines >= FEWEST_BRANCH_LINES and branch.places > 2 * branch.places_hit:
            return "passed", in_files
    elif merged.lines >= FEWEST_MERGED_LINES and merged.places >= FEWEST_MERGED_PULLS:
        return "passed", in_pulls
    seen = f"{branch.lines} lines on the default branch" if branch else f"{merged.lines} merged lines"
    return "inconclusive", f"there is too little accepted code to judge it by ({seen})"


def judge_companion(detector: Detector, merges: Mapping[int, Sequence[FileDiff]]) -> Backtest:
    """Among the merged pull requests that set it off, nearly all must have changed the companion too."""
    sets_off = path_matcher(detector.paths)
    relevant = {pr: files for pr, files in merges.items() if any(sets_off(file.path) for file in files)}
    missing = {pr: missing_companion(detector, files, list) for pr, files in relevant.items()}
    hits = tuple(Hit(found.path, found.line, "", pr) for pr, found in missing.items() if found)
    reason = f"it would have flagged {len(hits)} of the {len(relevant)} recent merges that changed its paths"
    outcome: Outcome = "passed" if len(relevant) >= FEWEST_COMPANION_PULLS else "inconclusive"
    if len(hits) > len(relevant) * _LARGEST_SHARE:
        outcome = "failed"
    return Backtest(
        outcome=outcome, reason=reason, merged=MatchCount(0, len(relevant), len(hits), hits[:_HITS_KEPT])
    )
