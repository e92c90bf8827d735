"""With no reader, draft only the plainest detector: a call that a reviewer banned by name, or replaced."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from okl.base.errors import Invalid
from okl.base.text.languages import language_of
from okl.engine.detectors.calls import calls, defines
from okl.engine.detectors.examples import catches, flags_fix, objected_pulls, spread
from okl.engine.detectors.phrases import banned_code
from okl.engine.detectors.values import Drafted, Objection, Origin
from okl.engine.gate.grammars import PROGRAMMING
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector

_LONGEST_CODE = 2000
_MOST_OBJECTIONS = 12
_MOST_CALLS = 12


def draft(objections: Sequence[Objection]) -> Drafted | None:
    """The pattern that explains the most objections, or None when no pattern is safe to infer."""
    short = [each for each in objections if len(each.before) + len(each.after or "") <= _LONGEST_CODE]
    objections = spread(short, _MOST_OBJECTIONS)
    drafts = [
        Drafted(detector, origin, objected_pulls(detector, objections))
        for detector, origin in dict.fromkeys(guess for each in objections for guess in _guesses(each))
        if any(catches(detector, each) for each in objections)
        and not any(flags_fix(detector, each) for each in objections)
    ]
    # An edit that nobody explained is about that code, unless it recurs or a person gave it as the example.
    sound = [each for each in drafts if each.origin == "words" or len(each.pulls) != 1]
    return min(sound, key=lambda each: (-len(each.pulls), each.origin != "words"), default=None)


def _guesses(objection: Objection) -> Iterator[tuple[Detector, Origin]]:
    language = objection.language or language_of(objection.path)
    if language not in PROGRAMMING:
        return
    for name, origin in list(_unwanted_calls(objection))[:_MOST_CALLS]:
        # Renaming one's own function concerns only this change.
        if not defines(objection.added, name):
            with suppress(Invalid):
                yield validate(Detector(kind="ast", pattern=f"{name}($$$)", language=language)), origin


def _unwanted_calls(objection: Objection) -> Iterator[tuple[str, Origin]]:
    banned = [code.removesuffix("()") for code in banned_code(objection.words)]
    for name in calls(f"{objection.before}\n{objection.shown}"):
        if any(f".{name}".endswith(f".{code}") for code in banned):
            yield name, "words"
    old, new = set(calls(objection.before)), set(calls(objection.after or ""))
    if len(old - new) == len(new - old) == 1:
        yield (old - new).pop(), "edit"
