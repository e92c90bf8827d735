"""The few lines that say why a step failed, leaving out what any failure of that tool would print."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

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
_CHANGED_FILE = re.compile(r"diff --git |\s+modified: ")
_SILENT = (Cue.EXIT, Cue.ROUTINE, Cue.TALLY, Cue.LIBRARY_FRAME)

Told = list[tuple[Cue, str]]


def causes_of(step: Step) -> list[str]:
    """Takes the most telling kind of line that the step has, in the order printed."""
    texts = [unwrapped(line.text) for line in step.output]
    sentences = (
        f"{text} {following.strip()}" if text.endswith((":", "Expected")) else text
        for text, following in pairwise([*texts, ""])
    )
    told = [
        (cue, text)
        for cue, text in zip(step.cues, sentences, strict=True)
        if cue not in _SILENT and not _BOILERPLATE.search(text[:200])
    ]
    for find in (_failed_tests, _diagnostics, _changed_files, _complaints, _last_words):
        if found := list(dict.fromkeys(text.strip() for text in find(told))):
            return found[:_MOST]
    return []


def _failed_tests(told: Told) -> Iterator[str]:
    """Each failed test with its message. Errors that passing tests log are no cause."""
    tests = [index for index, (cue, _) in enumerate(told) if cue is Cue.FAILED_TEST][:_MOST]
    if tests:
        messages = list(_pytest_messages(told)) or [text for test in tests for text in _message(told, test)]
        yield from (told[test][1] for test in tests)
        yield from messages or _diagnostics(told)


def _pytest_messages(told: Told) -> Iterator[str]:
    return (
        text
        for (_, above), (_, text) in pairwise(told)
        if text.startswith("E   ") and above[:2] not in ("E", "E ")
    )


def _message(told: Told, test: int) -> list[str]:
    # `go test` prints the message below the verdict, and above it with -v.
    beside = [*told[test + 1 : test + 2], *told[test - 1 : test]]
    found = [text for _, text in beside if "--- FAIL" in told[test][1] and "_test.go:" in text]
    below = takewhile(lambda line: line[0] is not Cue.FAILED_TEST, told[test + 1 : test + _MESSAGE_WITHIN])
    found += [
        text for cue, text in below if cue in (Cue.DIAGNOSTIC, Cue.COMPARISON) and not text.startswith(">")
    ]
    return found[:1]


def _diagnostics(told: Told) -> Iterator[str]:
    return (text for cue, text in told if cue in (Cue.DIAGNOSTIC, Cue.UNFORMATTED))


def _changed_files(told: Told) -> Iterator[str]:
    return (text for _, text in told if _CHANGED_FILE.match(text))


def _complaints(told: Told) -> Iterator[str]:
    return (
        text for cue, text in told[-_LAST_COMPLAINTS:] if cue in (Cue.TROUBLE, Cue.COMPARISON, Cue.LOCATION)
    )


def _last_words(told: Told) -> Iterator[str]:
    return (text for _, text in told[-_LAST_WORDS:])
