"""Run detectors over a change. Pure: the server, the CLI and the hooks all call this."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property

from msgspec.structs import replace

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.base.errors import Invalid, OklError
from okl.base.scope import covers
from okl.base.text.languages import language_of
from okl.engine.gate.companions import missing_companion
from okl.engine.gate.exemptions import Exemptions
from okl.engine.gate.findings import by_block, finding_of
from okl.engine.gate.generated import was_generated
from okl.engine.gate.grammars import grammar_for, script_language
from okl.engine.gate.matching import matches, may_match
from okl.engine.gate.novelty import new_matches
from okl.engine.gate.patterns import is_broken, is_rule, required_words
from okl.engine.gate.regexes import Sieve
from okl.engine.gate.source import SourceText, all_new, reshapes, sources_of
from okl.engine.gate.values import Detector, Finding, Report, Unchecked, report_of
from okl.engine.gate.waivers import waiver_for
from okl.engine.gate.whole_files import WHOLE_FILE_KINDS, judge_file, may_have_lost

_LINKS = ("120000", "160000")  # symbolic links and submodules have no text of their own
_BY_PATH = ("companion", "frozen")  # they read no text
_STRICTEST_FIRST = {"block": 0, "warn": 1, "shadow": 2}
_DOUBT = "Line {} matches, but only the whole file can show whether that is code."
_UNCLEAR = "The hunk at line {} may start inside a string: only the whole file can show."
_MOVED_IN = "This lesson newly applies to it, and only the whole file can show what it holds."
_NO_SHEBANG = "Only its first line can show which language it is in."
_MOST_LISTED = 1000  # of one lesson's findings, waivers or gaps

Outcome = Finding | Unchecked


class Engine:
    """Detectors, indexed so that a file is parsed only if it holds every word of some pattern."""

    def __init__(self, detectors: Iterable[Detector]) -> None:
        self.detectors = list(detectors)
        self._companions = [detector for detector in self.detectors if detector.kind == "companion"]
        self._of_files = [detector for detector in self.detectors if detector.kind in WHOLE_FILE_KINDS]
        self._regexes = [detector for detector in self.detectors if detector.kind == "regex"]
        self._by_word: dict[bytes, list[tuple[frozenset[bytes], Detector]]] = defaultdict(list)
        for detector in self.detectors:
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
        attributes: Callable[[], str | None] = str,
    ) -> Report:
        """`contents` maps paths to whole new texts, where they are at hand.

        A companion may have changed earlier on the same branch, and `.gitattributes` may mark a file as
        generated. `earlier_paths` and `attributes` are asked only if it matters.
        """
        exemptions, earlier = Exemptions(files, contents or {}, attributes), cache(earlier_paths)
        outcomes: list[Outcome] = []
        counts, full = Counter[tuple[str, str, str]](), set[Detector]()
        for detector, outcome in self._outcomes(files, contents or {}, full):
            if exemptions.cover(outcome, detector):
                continue
            sort = "gap" if isinstance(outcome, Unchecked) else "waived" if outcome.reason else "found"
            counts[key := (detector.lesson_id, outcome.level, sort)] += 1
            if counts[key] <= _MOST_LISTED:
                outcomes.append(outcome)
            elif sort == "found":
                full.add(detector)
        outcomes += filter(
            None, (missing_companion(detector, files, earlier) for detector in self._companions)
        )
        cut = {key[0] for key, count in counts.items() if count > _MOST_LISTED and key[1] != "shadow"}
        notices = (
            f"Only the first {_MOST_LISTED:,} matches of {lesson} are listed." for lesson in sorted(cut)
        )
        return replace(_report_from(outcomes), notices=(*notices, *exemptions.notices()))

    def outcomes(self, files: Sequence[FileDiff], contents: Mapping[str, str]) -> Iterator[Outcome]:
        """What each detector but a companion makes of the files, before repeats are dropped."""
        return (outcome for _, outcome in self._outcomes(files, contents, set()))

    def wants(self, file: FileDiff) -> bool:
        """Whether having the whole file could change the answer."""
        if file.status in ("added", "deleted") or file.mode in _LINKS:
            return False
        if self._newly_covering(file) or (reshapes(file.hunks) and self._may_read(file.path)):
            return True
        if any(may_have_lost(detector, file) for detector in in_scope(self._of_files, file.path)):
            return True
        return any(
            b"" in self._by_word
            or not self._pattern_words.isdisjoint(source.suspect_words)
            or any(self._regex_candidates(source))
            for source in sources_of(file, None)
        )

    def possible(self, files: Sequence[FileDiff]) -> set[Detector]:
        """The detectors that the files could set off, whatever their paths."""
        if not (self._by_word or self._regexes) or any(f.old_path or reshapes(f.hunks) for f in files):
            return set(self.detectors)
        sources = (source for file in files for source in sources_of(file, None))
        found = (d for s in sources for d in (*self._ast_candidates(s), *self._regex_candidates(s)))
        return {*self._companions, *self._of_files, *found}

    def _outcomes(
        self, files: Sequence[FileDiff], contents: Mapping[str, str], full: set[Detector]
    ) -> Iterator[tuple[Detector, Outcome]]:
        """A detector stops once the caller has put it in `full`."""
        for file in (file for file in files if file.mode not in _LINKS):
            content = contents.get(file.path)
            script = _script_language(file, content)
            for detector, source in self._trials(file, content, script):
                for outcome in () if detector in full else _in_source(detector, file.path, source, script):
                    yield detector, outcome
                    if detector in full:
                        break
            for detector in in_scope(self._of_files, file.path, script):
                if detector not in full and (judged := judge_file(detector, file, content)):
                    yield detector, judged
            yield from self._gaps(file, content)

    def _trials(
        self, file: FileDiff, content: str | None, script: str | None
    ) -> Iterator[tuple[Detector, SourceText]]:
        """Each detector that may match, with the text to try it on."""
        arrived = set() if content is None else self._newly_covering(file)
        sources = [(source, False) for source in sources_of(file, content)]
        for source, is_all_new in [*sources, (all_new(content), True)] if content and arrived else sources:
            candidates = [*self._ast_candidates(source), *self._regex_candidates(source)]
            candidates.sort(key=lambda detector: (_STRICTEST_FIRST[detector.level], detector.id or 0))
            chosen = [d for d in in_scope(candidates, file.path, script) if (d in arrived) == is_all_new]
            yield from ((detector, source) for detector in _sifted(chosen, file.path, source))

    def _newly_covering(self, file: FileDiff) -> set[Detector]:
        """The detectors to which all of a file is new, because it was generated, or where they did not look."""
        is_adopted = was_generated(file)
        if file.binary or not (file.old_path or is_adopted):
            return set()
        here = {d for d in in_scope(self.detectors, file.path) if d.kind not in _BY_PATH}
        if is_adopted or file.status == "copied":
            return here
        return here.difference(in_scope(here, file.old_path or file.path))

    def _gaps(self, file: FileDiff, content: str | None) -> Iterator[tuple[Detector, Unchecked]]:
        def gap(detectors: Iterable[Detector], reason: str) -> list[tuple[Detector, Unchecked]]:
            reading = sorted(
                (d for d in detectors if d.kind not in _BY_PATH), key=lambda d: _STRICTEST_FIRST[d.level]
            )
            return [(d, Unchecked(path=file.path, level=d.level, reason=reason)) for d in reading[:1]]

        if any(hunk.truncated for hunk in file.hunks):
            yield from gap(in_scope(self.detectors, file.path), "The diff stops in the middle of a hunk.")
        elif file.binary and file.status != "deleted" and language_of(file.path):
            shown = (d for d in in_scope(self.detectors, file.path) if d.level != "shadow")
            yield from gap((replace(d, level="warn") for d in shown), "git treats this file as binary.")
        elif content is None:
            yield from gap(self._newly_covering(file), _MOVED_IN)
            if _may_be_script(file.path) and "." not in file.path.rpartition("/")[2] and _hides_shebang(file):
                by_language = (d for d in self.possible([file]) if d.language or d.kind == "ast")
                here = (d for d in by_language if d.level != "shadow" and covers(d.paths, None, file.path))
                yield from gap((replace(d, level="warn") for d in here), _NO_SHEBANG)

    def _may_read(self, path: str) -> bool:
        return _may_be_script(path) or any(d.kind not in _BY_PATH for d in in_scope(self.detectors, path))

    def _ast_candidates(self, source: SourceText) -> Iterator[Detector]:
        if not self._by_word:
            return
        for key in (b"", *sorted(self._by_word.keys() & source.words)):
            for words, detector in self._by_word.get(key, ()):
                if not words or (words <= source.words and not words.isdisjoint(source.suspect_words)):
                    yield detector

    def _regex_candidates(self, source: SourceText) -> list[Detector]:
        if not self._regexes:
            return []
        return [
            self._regexes[at] for at in self._sieve.candidates(source.suspect_text.encode(errors="replace"))
        ]


def in_scope(detectors: Iterable[Detector], path: str, script: str | None = None) -> Iterator[Detector]:
    return (d for d in detectors if covers(d.paths, d.language, path, script))


def _may_be_script(path: str) -> bool:
    return language_of(path) is None


def _hides_shebang(file: FileDiff) -> bool:
    return bool(file.hunks) and file.hunks[0].new_start > 1


def _script_language(file: FileDiff, content: str | None) -> str | None:
    if not _may_be_script(file.path):
        return None
    if content is None and file.hunks and file.hunks[0].new_start == 1:
        content = next((line[1:] for line in file.hunks[0].lines if line[0] != "-"), "")
    return script_language((content or "")[:200].partition("\n")[0])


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


def _in_source(detector: Detector, path: str, source: SourceText, script: str | None) -> Iterator[Outcome]:
    def gap(reason: str) -> Unchecked:
        return Unchecked(path=path, reason=reason, level=detector.level, lesson_id=detector.lesson_id)

    grammar, found = grammar_for(path, detector.language, script), False
    spent: set[int] = set()
    try:
        for match in new_matches(detector, source, grammar):
            found, lines = True, (match.row + source.first_line, match.last_row + source.first_line)
            waiver = waiver_for(match, source, detector)
            reason = waiver[1] if waiver and waiver[0] not in spent else None
            spent.update(waiver[:1] if waiver else ())
            if match.doubtful and not reason:
                yield gap(_DOUBT.format(lines[0]))
            else:
                yield finding_of(detector, path, lines, source.lines[match.row], reason)
    except OklError as error:
        # A pattern that names no language simply does not apply to those in which it is not code.
        if detector.language or detector.kind != "ast" or not isinstance(error, Invalid):
            yield gap(str(error))
        return
    parsed = detector.kind == "ast" or detector.within != "anywhere"
    if not found and parsed and grammar and source.fresh and source.reading(grammar).unclear:
        yield gap(_UNCLEAR.format(source.first_line))
    elif not found and detector.kind == "ast" and grammar and _is_misread(detector, source, grammar):
        yield gap(_DOUBT.format(source.first_line + source.fresh[0]))


def _is_misread(detector: Detector, source: SourceText, grammar: str) -> bool:
    """Whether the added lines match by themselves, in a hunk whose other lines confuse the parser."""
    if source.whole or source.removes or source.reading(grammar).opening:
        return False
    alone = all_new("\n".join(source.lines[row].lstrip() for row in source.fresh))
    with suppress(OklError):
        return is_broken(next(source.pieces(grammar)).tree) and any(matches(detector, alone, grammar))
    return False


def _report_from(outcomes: Iterable[Outcome]) -> Report:
    """A lesson is reported once for a line, by its strictest detector."""
    findings: dict[tuple[str, int, str], Finding] = {}
    unchecked = []
    for outcome in outcomes:
        if isinstance(outcome, Finding):
            findings.setdefault((outcome.path, outcome.line, outcome.lesson_id), outcome)
        else:
            unchecked.append(outcome)
    return report_of(by_block(findings.values()), unchecked)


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
    file = FileDiff(path, [Hunk(top + 1, top + (top + bottom < len(new)), "", lines)] if lines else [])
    file = file if before else file._replace(status="added")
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
