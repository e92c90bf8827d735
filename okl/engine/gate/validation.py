"""Refuse a detector that could never match, would match everything, or could not run."""

from contextlib import suppress

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.base.scope import compiled_paths
from okl.engine.gate.companions import companion_paths
from okl.engine.gate.grammars import PARSED, PROGRAMMING, language_named
from okl.engine.gate.patterns import rule_for
from okl.engine.gate.regexes import compiled
from okl.engine.gate.values import Detector

LONGEST_PATTERN = 2000


def validate(detector: Detector) -> Detector:
    """The detector with its language's usual name. Raises Invalid with the cause."""
    if not detector.pattern.strip():
        raise Invalid("The detector's pattern is empty.")
    if max(len(detector.pattern), len(detector.unless or "")) > LONGEST_PATTERN:
        raise Invalid(f"The detector's pattern is longer than {LONGEST_PATTERN} characters.")
    language = language_named(detector.language) if detector.language else None
    compiled_paths(detector.paths)
    if detector.unless is not None:
        _check_regex(detector.unless)
    if detector.within != "anywhere" and detector.kind != "regex":
        raise Invalid("Only a regex detector takes `within`.")
    if detector.kind == "ast":
        _check_pattern(detector.pattern, language)
    elif detector.kind == "regex":
        _check_regex(detector.pattern)
        if detector.within != "anywhere" and language and language not in PARSED:
            raise Invalid(
                f"There is no parser for {language}, so its code and comments cannot be told apart."
            )
    elif detector.kind == "required":
        _check_regex(detector.pattern)
        if not (detector.paths or language):
            raise Invalid("A `required` detector needs `paths` or a language, to say which files must match.")
    elif detector.kind == "frozen":
        return _frozen(detector)
    elif not detector.paths or not companion_paths(detector):
        raise Invalid(
            "A companion needs `paths` that set it off, and a pattern of paths that must change too."
        )
    else:
        compiled_paths(companion_paths(detector))
    return replace(detector, language=language)


def _frozen(detector: Detector) -> Detector:
    """Its pattern is its whole scope."""
    paths = companion_paths(detector)
    if not paths or compiled_paths(paths)("\x01/\x01"):
        raise Invalid("A `frozen` detector's pattern lists the paths that must not be edited: some, not all.")
    if detector.unless is not None:
        raise Invalid("A `frozen` detector takes no `unless`. Leave a path out with `!path`.")
    return replace(detector, paths=paths, language=None)


def _check_regex(pattern: str) -> None:
    regex = compiled(pattern)
    if regex.search(b"") and regex.search(b"\x01"):
        raise Invalid(f"The regex {pattern!r} matches every line.")


def _check_pattern(pattern: str, language: str | None) -> None:
    for grammar in {None: sorted(PROGRAMMING), "typescript": ["tsx"]}.get(language, ()):
        with suppress(Invalid):
            rule_for(pattern, grammar)
            return
    rule_for(pattern, language or "python")
