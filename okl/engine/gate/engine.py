"""Run detectors over a change. Pure: the server, the CLI and the hooks all call this."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from msgspec.structs import replace

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.base.errors import Invalid, OklError
from okl.base.scope import covers
from okl.base.text.languages import language_of
from okl.engine.gate.companions import missing_companion
from okl.engine.gate.exemptions import Exemptions
from okl.engine.gate.findings import finding_of
from okl.engine.gate.grammars import grammar_for
from okl.engine.gate.matching import matches, may_match
from okl.engine.gate.patterns import is_rule, required_words
from okl.engine.gate.regexes import Sieve
from okl.engine.gate.source import SourceText, sources_of
from okl.engine.gate.values import Detector, Finding, Level, Report, Unchecked, report_of
from okl.engine.gate.waivers import waiver_for

_LINKS = ("120000", "160000")  # symbolic links and submodules have no text of their own
_STRICTEST_FIRST = {"block": 0, "warn": 1, "shadow": 2}
_DOUBT = "Line {} matches, but only the whole file can show whether that is code."
_UNCLEAR = "The hunk at line {} may start inside a string: only the whole file can show."

Outcome = Finding | Unchecked


class Engine:
    """Detectors, indexed so that a file is parsed only if it holds every word of some pattern."""

    def __init__(self, detectors: Iterable[Detector]) -> None:
        self._detectors = list(detectors)
        self._companions = [detector for detector in self._detectors if detector.kind == "companion"]
        self._regexes = [detector for detector in self._detectors if detector.kind == "regex"]
        self._by_word: dict[bytes, list[tuple[frozenset[bytes], Detector]]] = defaultdict(list)
        for detector in self._detectors:
            if detector.kind == "ast":
                words = required_words(detector.pattern)
                self._by_word[max(words, key=len, default=b"")].append((words, detector))

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve([detector.pattern for detector in self._regexes])

    @cached_property
    def _pattern_words(self) -> set[bytes]:
        return {word for group in self._by_word.values() for words, _ in group for word in words}

    def check(
        self,
        files: Sequence[FileDiff],
        contents: Mapping[str, str] | None = None,
        earlier_paths: Callable[[], list[str]] = list,
    ) -> Report:
        """`contents` maps paths to whole new texts, where they are at hand.

        A companion may have changed earlier on the same branch; `earlier_paths` is asked only if it matters.
        """
        exemptions, earlier = Exemptions(files), cache(earlier_paths)
        found = self.outcomes(files, contents or {})
        outcomes = [each for each in found if not (isinstance(each, Finding) and exemptions.cover(each))]
        outcomes += filter(
            None, (missing_companion(detector, files, earlier) for detector in self._companions)
        )
        return _report_from(outcomes)

    def outcomes(self, files: Sequence[FileDiff], contents: Mapping[str, str]) -> Iterator[Outcome]:
        """What each `ast` and `regex` detector makes of the files, before repeats are dropped."""
        for file in files:
            if file.mode not in _LINKS:
                yield from self._in_file(file, contents.get(file.path))

    def wants(self, file: FileDiff) -> bool:
        """Whether having the whole file could change the answer."""
        if file.status == "added" or file.mode in _LINKS:
            return False
        return any(
            b"" in self._by_word
            or not self._pattern_words.isdisjoint(source.fresh_words)
            or any(self._regex_candidates(source))
            for source in sources_of(file, None)
        )

    def _in_file(self, file: FileDiff, content: str | None) -> Iterator[Outcome]:
        for source in sources_of(file, content):
            candidates = [*self._ast_candidates(source), *self._regex_candidates(source)]
            candidates.sort(key=lambda detector: (_STRICTEST_FIRST[detector.level], detector.id or 0))
            for detector in _sifted(list(in_scope(candidates, file.path)), file.path, source):
                yield from _in_source(detector, file.path, source)
        unreadable = file.binary and file.status != "deleted" and language_of(file.path)
        if any(hunk.truncated for hunk in file.hunks):
            if levels := self._levels_reading(file.path):
                level = min(levels, key=_STRICTEST_FIRST.__getitem__)
                yield Unchecked(path=file.path, level=level, reason="The diff stops in the middle of a hunk.")
        elif unreadable and self._levels_reading(file.path) - {"shadow"}:
            yield Unchecked(path=file.path, level="warn", reason="git treats this file as binary.")

    def _levels_reading(self, path: str) -> set[Level]:
        return {
            detector.level for detector in in_scope(self._detectors, path) if detector.kind != "companion"
        }

    def _ast_candidates(self, source: SourceText) -> Iterator[Detector]:
        if not self._by_word:
            return
        for key in (b"", *sorted(self._by_word.keys() & source.words)):
            for words, detector in self._by_word.get(key, ()):
                if not words or (words <= source.words and not words.isdisjoint(source.fresh_words)):
                    yield detector

    def _regex_candidates(self, source: SourceText) -> list[Detector]:
        if not self._regexes:
            return []
        return [
            self._regexes[at] for at in self._sieve.candidates(source.fresh_text.encode(errors="replace"))
        ]


def in_scope(detectors: Iterable[Detector], path: str) -> Iterator[Detector]:
    return (d for d in detectors if covers(d.paths, d.language, path))


def _sifted(detectors: list[Detector], path: str, source: SourceText) -> list[Detector]:
    """Without the file's plain patterns, if one joint search shows that none of them matches."""
    language = language_of(path)
    joint = {
        d.pattern for d in detectors if d.kind == "ast" and d.language == language and not is_rule(d.pattern)
    }
    grammar = grammar_for(path, language)
    if len(joint) < 3 or not grammar or source.reading(grammar).unclear or may_match(joint, source, grammar):
        return detectors
    return [d for d in detectors if d.kind != "ast" or d.language != language or d.pattern not in joint]


def _in_source(detector: Detector, path: str, source: SourceText) -> Iterator[Outcome]:
    def gap(reason: str) -> Unchecked:
        return Unchecked(path=path, reason=reason, level=detector.level, lesson_id=detector.lesson_id)

    grammar = grammar_for(path, detector.language)
    try:
        found = matches(detector, source, grammar)
    except OklError as error:
        # A pattern that names no language simply does not apply to those in which it is not code.
        if detector.language or detector.kind != "ast" or not isinstance(error, Invalid):
            yield gap(str(error))
        return
    parsed = detector.kind == "ast" or detector.within != "anywhere"
    if not found and parsed and grammar and source.reading(grammar).unclear:
        yield gap(_UNCLEAR.format(source.first_line))
    spent: set[int] = set()
    for match in found:
        lines = match.row + source.first_line, match.last_row + source.first_line
        waiver = waiver_for(match, source, detector.lesson_id)
        reason = waiver[1] if waiver and waiver[0] not in spent else None
        spent.update(waiver[:1] if waiver else ())
        if match.doubtful and not reason:
            yield gap(_DOUBT.format(lines[0]))
        else:
            yield finding_of(detector, path, lines, source.lines[match.row], reason)


def _report_from(outcomes: Iterable[Outcome]) -> Report:
    """A lesson is reported once for a line, by its strictest detector."""
    findings: dict[tuple[str, int, str], Finding] = {}
    unchecked = []
    for outcome in outcomes:
        if isinstance(outcome, Finding):
            findings.setdefault((outcome.path, outcome.line, outcome.lesson_id), outcome)
        else:
            unchecked.append(outcome)
    return report_of(list(findings.values()), unchecked)


def check(
    detectors: Iterable[Detector], files: Sequence[FileDiff], contents: Mapping[str, str] | None = None
) -> Report:
    return Engine(detectors).check(files, contents)


def check_edit(detectors: Iterable[Detector], path: str, before: str, after: str) -> Report:
    """Judge one file's new text. An edit is never the whole change, so companions have no say."""
    old, new = split_lines(before), split_lines(after)
    top = _shared_start(old, new)
    bottom = _shared_start(old[top:][::-1], new[top:][::-1])
    lines = [f"-{line}" for line in old[top : len(old) - bottom]]
    lines += [f"+{line}" for line in new[top : len(new) - bottom]]
    file = FileDiff(path, [Hunk(top + 1, top + 1, "", lines)])
    return check((detector for detector in detectors if detector.kind != "companion"), [file], {path: after})


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))


def scan(detector: Detector, path: str, text: str) -> list[Finding]:
    """Every instance in a whole file that is not waived. Raises Invalid if the file could not be judged."""
    report = check_edit([replace(detector, level="warn")], path, "", text)
    if report.unchecked:
        raise Invalid(f"{path}: {report.unchecked[0].reason}")
    return [replace(finding, level=detector.level) for finding in report.findings]
