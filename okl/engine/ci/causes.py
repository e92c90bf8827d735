"""The few lines that say why a step failed, leaving out what any failure of that tool would print."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from okl.engine.ci.banners import detail_of
from okl.engine.ci.cues import Cue, unwrapped
from okl.engine.ci.steps import Step

_MOST = 200
_MESSAGE_WITHIN = 12
_LAST_COMPLAINTS = 30
_LAST_WORDS = 12
_BOILERPLATE = re.compile(
    r"\[Help \d\]$|Re-run Maven|full stack trace|For more information|Please refer to|resume the build"
    r"|COMPILATION ERROR|-rf :|^\W*(?:ERROR|Error|error)\W*$|^\W*ERROR\W+(?:Failures|Errors):|^Traceback"
    r"|Job failed|^(?:Error: )?The process .* failed|errors occurred!|^See also|rake aborted"
    r"|\+ CategoryInfo|ld returned 1"
)
_DIFF_START = re.compile(r"diff -|@@ -\d")
_IN_DIFF = re.compile(
    r"(?!--- FAIL)[-+ \\]|@@ |diff -|index \w+\.\.|(?:new|old|deleted) (?:file )?mode|Binary files |rename |similarity "
)
_GIT_STATUS = re.compile(r"\s|On branch|HEAD detached|Your branch|Changes (?:not|to)|no changes added|\+ ")
_COMPILER_ERROR = re.compile(r"^error\[E\d+\]: .*`|\.\w+:\d+(?::\d+)?: error: .*[`'‘:]")
_CHANGED_FILE = re.compile(r"diff --git |\s+modified: ")
_SILENT = (Cue.EXIT, Cue.ROUTINE, Cue.TALLY, Cue.LIBRARY_FRAME)


class _Told(NamedTuple):
    """`detail` is what tells a banner apart from the same banner of another failure."""

    cue: Cue
    text: str
    detail: str = ""

    @property
    def whole(self) -> str:
        return f"{self.text.rstrip('.;')}: {self.detail}" if self.detail else self.text


def causes_of(step: Step) -> list[str]:
    """Takes the most telling kind of line that the step has, in the order printed."""
    texts = [unwrapped(line.text) for line in step.output]
    quoted, told = _in_diffs(texts), []
    for index, (cue, (text, following)) in enumerate(zip(step.cues, pairwise([*texts, ""]), strict=True)):
        sentence = f"{text} {following.strip()}" if text.endswith((":", "Expected")) else text
        if index in quoted:
            told.append(_Told(Cue.DIFF, sentence))
        elif cue not in _SILENT and not _BOILERPLATE.search(sentence[:200]):
            is_headline = cue in (Cue.DIAGNOSTIC, Cue.FAILED_TEST)
            told.append(_Told(cue, sentence, detail_of(sentence[:400], texts, index) if is_headline else ""))
    for find in (_failed_tests, _diagnostics, _after_a_diff, _changed_files, _complaints, _last_words):
        if found := list(dict.fromkeys(text.strip() for text in find(told))):
            return found[:_MOST]
    return []


def _in_diffs(texts: list[str]) -> set[int]:
    """The lines of a printed patch are someone's code, however much they sound like errors."""
    found, inside = set(), False
    for index, text in enumerate(texts):
        inside = bool((_IN_DIFF if inside else _DIFF_START).match(text))
        if inside:
            found.add(index)
    return found


def _failed_tests(told: list[_Told]) -> Iterator[str]:
    """Each failed test with its message. Errors that passing tests log are no cause."""
    tests = [index for index, line in enumerate(told) if line.cue is Cue.FAILED_TEST][:_MOST]
    # One reason stops any number of files from loading, and their names would outvote it.
    if unloaded := [told[test].whole for test in tests if told[test].detail and not _message(told, test)]:
        yield from unloaded
    elif tests:
        messages = list(_pytest_messages(told)) or [text for test in tests for text in _message(told, test)]
        yield from (told[test].text for test in tests)
        yield from messages or _diagnostics(told)


def _pytest_messages(told: list[_Told]) -> Iterator[str]:
    return (
        line.text
        for above, line in pairwise(told)
        if line.text.startswith("E   ") and above.text[:2] not in ("E", "E ")
    )


def _message(told: list[_Told], test: int) -> list[str]:
    # `go test` prints the message below the verdict, and above it with -v.
    beside = [*told[test + 1 : test + 2], *told[test - 1 : test]]
    found = [line.text for line in beside if "--- FAIL" in told[test].text and "_test.go:" in line.text]
    below = takewhile(lambda line: line.cue is not Cue.FAILED_TEST, told[test + 1 : test + _MESSAGE_WITHIN])
    found += [
        text for cue, text, _ in below if cue in (Cue.DIAGNOSTIC, Cue.COMPARISON) and not text.startswith(">")
    ]
    return found[:1]


def _diagnostics(told: list[_Told]) -> Iterator[str]:
    """Beside a compiler's error that speaks for itself, banners need no detail."""
    lines = [line for line in told if line.cue in (Cue.DIAGNOSTIC, Cue.UNFORMATTED)]
    is_told = any(not line.detail and _COMPILER_ERROR.search(line.text[:400]) for line in lines)
    return (line.text if is_told else line.whole for line in lines)


def _after_a_diff(told: list[_Told]) -> Iterator[str]:
    """A checker that prints a patch then says what is wrong with it."""
    after = list(takewhile(lambda line: line.cue is not Cue.DIFF, reversed(told)))[::-1]
    if len(after) < len(told) and any(_DIFF_START.match(line.text) for line in told):
        said = [line for line in after if len(line.text.split()) > 2 and not _GIT_STATUS.match(line.text)]
        yield from list(_complaints(said)) or _last_words(said)


def _changed_files(told: list[_Told]) -> Iterator[str]:
    return (line.text for line in told if _CHANGED_FILE.match(line.text))


def _complaints(told: list[_Told]) -> Iterator[str]:
    recent = told[-_LAST_COMPLAINTS:]
    return (line.text for line in recent if line.cue in (Cue.TROUBLE, Cue.COMPARISON, Cue.LOCATION))


def _last_words(told: list[_Told]) -> Iterator[str]:
    return (line.text for line in told[-_LAST_WORDS:])
