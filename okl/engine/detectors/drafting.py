"""Draft a lesson's detector from the code that its reviewers objected to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.base.text.languages import language_of
from okl.engine.detectors.guesses import guesses
from okl.engine.detectors.values import Drafted, Objection, Origin
from okl.engine.gate.engine import scan
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector

_LONGEST_CODE = 2000
_MOST_OBJECTIONS = 12
_MOST_GUESSES = 12
_TRUST: tuple[Origin, ...] = ("words", "edit", "remedy")


def draft(objections: Sequence[Objection]) -> Drafted | None:
    """The pattern that explains the most objections, or None when no pattern is safe to infer."""
    objections = spread([o for o in objections if len(o.before) + len(o.after or "") <= _LONGEST_CODE])
    drafts = []
    for detector, origin, strong in _candidates(objections):
        pulls = objected_pulls(detector, objections)
        alone = strong and (origin == "words" or _raised_once(objections))
        if (alone or len(pulls) > 1) and _separates(detector, objections):
            drafts.append(Drafted(detector, origin, pulls))
    return min(drafts, key=lambda d: (-len(d.pulls), _TRUST.index(d.origin)), default=None)


def spread(objections: Sequence[Objection]) -> list[Objection]:
    """As many as a draft is made from: the first of each pull request before the second of any."""
    turns = defaultdict[int | None, Iterator[int]](count)
    return sorted(objections, key=lambda objection: next(turns[objection.pr]))[:_MOST_OBJECTIONS]


def drafted_from(detector: Detector, origin: Origin, objections: Sequence[Objection]) -> Drafted | None:
    """Hold a pattern that was written elsewhere to the same tests as a guess."""
    if (valid := _valid(detector)) is None or not _separates(valid, objections):
        return None
    pulls = objected_pulls(valid, objections)
    return Drafted(valid, origin, pulls) if len(pulls) > 1 or _raised_once(objections) else None


def _raised_once(objections: Sequence[Objection]) -> bool:
    """A guess that fits one of a lesson's several pull requests is about that code, not about the lesson."""
    return len({objection.pr for objection in objections if objection.pr}) <= 1


def _separates(detector: Detector, objections: Sequence[Objection]) -> bool:
    """Whether a pattern matches some code that was objected to, and none of the code that replaced it."""
    return any(_matches(detector, o.path, o.before) for o in objections) and not any(
        _matches(detector, o.path, o.after or "") for o in objections
    )


def objected_pulls(detector: Detector, objections: Sequence[Objection]) -> tuple[int, ...]:
    return tuple(sorted({o.pr for o in objections if o.pr and _matches(detector, o.path, o.before)}))


def _candidates(objections: Sequence[Objection]) -> list[tuple[Detector, Origin, bool]]:
    found = []
    for objection in objections:
        language = objection.language or language_of(objection.path)
        for guess in list(guesses(objection, language))[:_MOST_GUESSES] if language else ():
            fitting = (
                d for d in map(_valid, guess.shapes) if d and _matches(d, objection.path, objection.before)
            )
            if detector := next(fitting, None):
                in_a_string = (
                    detector.kind == "regex" and detector != guess.shapes[0] and detector.within == "anywhere"
                )
                found.append((detector, guess.origin, guess.strong and not in_a_string))
    # A spelling may be wrong wherever it stands. This wins only if it explains more pull requests.
    spellings = [(d, origin) for d, origin, _ in found if d.kind == "regex" and d.within != "code"]
    found += [(replace(d, language=None, within="anywhere"), origin, False) for d, origin in spellings]
    return list(dict.fromkeys(found))


def _valid(detector: Detector) -> Detector | None:
    try:
        return validate(detector)
    except Invalid:
        return None


def _matches(detector: Detector, path: str, code: str) -> bool:
    return bool(code) and bool(scan(replace(detector, paths=()), path, code))
