"""Ask the reader for many lessons' patterns at once, and show it how its last ones fared."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.base.scope import covers
from okl.base.text.languages import language_of
from okl.engine.detectors.examples import catches, flags_fix, separates, spread
from okl.engine.detectors.history import evenly
from okl.engine.detectors.values import Backtest, Hit, Objection
from okl.engine.gate.companions import companion_paths
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector, Within
from okl.engine.reader.questions import Question, answer_in, question_of
from okl.engine.reader.threads import clip, own_words

_MOST_EXAMPLES, _MOST_HITS, _MOST_PATHS = 6, 8, 8
_LONGEST_CODE, _LONGEST_WORDS, _LONGEST_PATTERN = 500, 200, 600
_FIELDS = ("kind", "pattern", "language", "paths", "within", "unless")

_INSTRUCTIONS = """\
You write detectors for a repository's review lessons. A detector is a pattern that is run on the lines that a \
change adds, and warns the author before a reviewer has to. Each lesson comes with examples: the `code` that a \
reviewer objected to (the comment is on its last lines), what they `said`, and sometimes the `fix`.

Give one entry for each lesson. Its `verdict` is:
- `new`, with a pattern. Its worth is the next case that it finds: one that another author writes next year, in \
another file and with other names. So match the shape of the mistake, not these examples' own names and literals, \
and cover every form of it that can be recognised, joined with `|` or `any`. It must match at least one example's \
`code`, and fewer of the fixes than of the examples.
- `none`, if no form of the mistake can be told from correct code without judgement, or if a pattern could find \
little more than these very examples. Nine in ten findings must be ones that the lesson's reviewer would agree with.
- `keep`, only for a lesson with a `tried` pattern that should stay as it is.

Kinds:
- `regex`: RE2 (no look-around, no back-references), matched on one line at a time. `within` is `code` (not in \
comments or strings; decided by where the match starts), `comments` or `anywhere`. `unless` is a regex that clears \
a line, or "". The best choice for a name or an idiom that fits on a line.
- `ast`: one ast-grep pattern: a whole expression or statement, which may span lines, in which $NAME stands for one \
node (the same text wherever it recurs) and $$$ for several. It needs a `language`. A lesson about structure, or \
about something that is missing, can often be an ast-grep rule in JSON, with tree-sitter's `kind`, `regex`, `any`, \
`all`, `not`, `has`, `inside`, `follows` and `precedes` (the last four look at direct neighbours, or further with \
"stopBy": "end"). For a Python `except` that neither logs nor raises: {"rule": {"kind": "except_clause", "not": \
{"has": {"any": [{"kind": "raise_statement"}, {"pattern": "log.$M($$$)"}], "stopBy": "end"}}}}
- `frozen`: the pattern is a comma-separated list of paths, as in .gitignore, that nobody may edit or add to.
- `required`: the pattern is a regex that every new file in `paths` must match on some line.

`language` (as the examples give it, or "") and `paths` (as in .gitignore) say where it looks. With no paths it \
looks where the lesson applies, which is usually right; ["*"] is everywhere. Any other path must cover an example's \
file. Folders get renamed, so name one only if the same code would be correct outside it. A path that starts with \
`!` leaves out a place, such as the file that defines a banned helper.

`tried` is the last pattern and how it fared: why it was `refused`, the examples that it `missed`, those whose fix \
it also matches, and a sample of what it `flagged` in other changes that were merged after the rule came up. \
Reviewers overlook much, so a merged line may well break the lesson. Judge each flagged line yourself, and list in \
`wrong` the ids of those that do not break the lesson, or where following it is impossible. If any is wrong, narrow \
the pattern or answer `none`. Widen it for a missed example only where that is safe; otherwise `keep` it. With \
`last_round`, prefer `keep` to widening, since nobody will look at a new pattern's findings.

With `merged_since_last_look`, the pattern is in use, and the flagged lines are the latest that the team has merged \
in spite of it. Ask whether the project has moved on. A line is also `wrong` if the lesson's reason does not hold \
where it stands, or if what the lesson says to write instead would not work there.

A pattern may be up to 600 characters long. Fields that do not apply are ignored: leave the texts empty."""


class Entry(Struct):
    lesson: str
    wrong: list[str] = []
    verdict: Literal["new", "keep", "none"] = "keep"
    kind: Literal["regex", "ast", "frozen", "required"] = "regex"
    pattern: str = ""
    language: str = ""
    paths: list[str] = []
    within: Within = "anywhere"
    unless: str = ""


class _Answer(Struct):
    detectors: list[Entry] = []


class Refused(Struct):
    detector: Detector
    cause: str


class Case(Struct, kw_only=True):
    """A lesson, and its last pattern: `refused`, or else `kept` with its `backtest`."""

    title: str
    reason: str
    paths: list[str]
    objections: list[Objection]
    refused: Refused | None = None
    kept: Detector | None = None
    backtest: Backtest | None = None
    last_round: bool = False

    @property
    def hits(self) -> tuple[Hit, ...]:
        if self.refused or not self.backtest:
            return ()
        if self.backtest.unseen:
            return self.backtest.merged.hits[: min(self.backtest.unseen, _MOST_HITS)]
        return evenly(self.backtest.merged.hits, _MOST_HITS)

    def has_news(self) -> bool:
        """Whether the reader has something to look at."""
        if self.refused or not self.kept:
            return bool(self.objections)
        unjudged = self.backtest and self.hits and (self.backtest.unseen or not self.backtest.confirmed)
        return bool(unjudged) or not all(catches(self.kept, each) for each in self.objections)


def drafting_question(cases: Sequence[Case]) -> Question:
    lessons = [_shown(f"L{number}", case) for number, case in enumerate(cases, 1)]
    return question_of(_INSTRUCTIONS, {"lessons_to_detect": lessons}, _Answer)


def entries_in(answer: str, count: int) -> dict[int, Entry]:
    """By the position of the lesson. Raises BadAnswer."""
    by_id = {entry.lesson: entry for entry in answer_in(answer, _Answer).detectors}
    return {at: by_id[name] for at in range(count) if (name := f"L{at + 1}") in by_id}


def detector_in(entry: Entry, case: Case) -> Detector | Refused:
    detector = Detector(
        kind=entry.kind,
        pattern=entry.pattern[: _LONGEST_PATTERN + 1],
        language=entry.language or None,
        paths=tuple(entry.paths[:_MOST_PATHS] or (case.paths if entry.kind == "required" else ())),
        within=entry.within if entry.kind == "regex" else "anywhere",
        unless=entry.unless[: _LONGEST_PATTERN + 1] or None,
    )
    try:
        return _checked(detector, case)
    except Invalid as error:
        return Refused(detector, str(error))


def _checked(detector: Detector, case: Case) -> Detector:
    if max(map(len, (detector.pattern, detector.unless or "", *detector.paths))) > _LONGEST_PATTERN:
        raise Invalid(f"It is longer than {_LONGEST_PATTERN} characters.")
    detector = validate(detector)
    if detector.kind == "ast" and not detector.language:
        raise Invalid("An `ast` pattern needs a language.")
    for path in companion_paths(detector) if detector.kind == "frozen" else detector.paths:
        is_known = path in case.paths or any(covers((path,), None, each.path) for each in case.objections)
        if not (is_known or path.startswith("!")):
            raise Invalid(f"The path {path!r} is not the lesson's, and covers none of its examples.")
    if detector.paths and all(path.startswith("!") for path in detector.paths):
        scope = (*(case.paths or ["*"]), *detector.paths)
        detector = replace(detector, paths=scope)
    if not separates(detector, case.objections):
        raise Invalid("It must match more of the examples than of their fixes.")
    return detector


def _shown(name: str, case: Case) -> dict[str, Any]:
    tried = case.refused.detector if case.refused else case.kept
    missed = [each for each in case.objections if tried and not catches(tried, each)]
    # Some of each, where there are too many to show.
    ordered = [*spread(missed, _MOST_EXAMPLES // 2), *spread(case.objections, _MOST_EXAMPLES)]
    examples = dict(zip("abcdef", dict.fromkeys(ordered), strict=False))
    shown: dict[str, Any] = {"id": name, "title": case.title, "reason": clip(case.reason, _LONGEST_WORDS)}
    shown |= {"paths": case.paths, "examples": [_example(*each) for each in examples.items()]}
    if tried:
        shown["tried"] = {field: getattr(tried, field) or "" for field in _FIELDS} | {
            "refused": case.refused.cause if case.refused else "",
            "missed": [key for key, each in examples.items() if each in missed],
            "matches_the_fix_of": [key for key, each in examples.items() if flags_fix(tried, each)],
            "flagged": [
                {"id": f"f{number}", "file": hit.path, "line": hit.code, "around": hit.around}
                for number, hit in enumerate(case.hits, 1)
            ],
        }
        if case.hits and case.backtest and case.backtest.unseen:
            shown["tried"]["merged_since_last_look"] = case.backtest.unseen
    return shown | ({"last_round": True} if case.last_round else {})


def _example(key: str, objection: Objection) -> dict[str, str]:
    code = objection.shown if objection.after is None and objection.shown else objection.before
    return {
        "id": key,
        "file": objection.path,
        "language": objection.language or language_of(objection.path) or "",
        "code": code[-_LONGEST_CODE:],
        "said": clip(own_words(objection.words), _LONGEST_WORDS),
    } | ({} if objection.after is None else {"fix": clip(objection.after, _LONGEST_CODE)})
