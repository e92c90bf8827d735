"""Turn a piece of code into the patterns that could stand for it."""

import re
from string import ascii_uppercase

from okl.engine.detectors.calls import CodeCall
from okl.engine.gate.grammars import PARSED
from okl.engine.gate.values import Detector, Within

_LITERAL = re.compile(r"""-?[\d.]+|(["'])[^$]*\1|true|false|nil|null|none""", re.IGNORECASE)
_KEYWORD_ARGUMENT = re.compile(r"(\w+) ?=(?!=) ?(.+)", re.DOTALL)
# C spells some types with the name of another.
_OTHER_TYPES = {"long": r"\blong\s+(?:long|double)\b", "double": r"\blong\s+double\b"}
PROSE = ("text", "markdown")
_SPECIAL = re.compile(r"[][\\.+*?(){}|^$]")
_PART = re.compile(r"\w+|\s+|[=!<>~]?=+|.")


def any_call(call: CodeCall, language: str, compared: bool = False) -> list[Detector]:
    """Every call of this function, whatever its arguments."""
    if language not in PARSED:
        return [Detector(kind="regex", pattern=_regex(f"{call.name}("), language=language)]
    return [_by_syntax(call, "$$$", language, call.compared if compared else "")]


def same_call(call: CodeCall, language: str, keep_literals: bool = True) -> list[Detector]:
    """Calls with as many arguments and the same keywords, for a lesson that is about the arguments."""
    if call.arguments is None or len(call.arguments) > len(ascii_uppercase):
        return []
    holes = zip(call.arguments, ascii_uppercase, strict=False)
    return [_by_syntax(call, ", ".join(_hole(text, name, keep_literals) for text, name in holes), language)]


def spelling(code: str, language: str) -> list[Detector]:
    """These tokens, however they are spaced: in code, or else in comments, or else in strings too."""
    anywhere = language in PROSE or language not in PARSED
    places: tuple[Within, ...] = ("anywhere",) if anywhere else ("code", "comments", "anywhere")
    if code.isalpha() and code.islower():
        # Such a word also stands in package names, paths and addresses, where it cannot be changed.
        places = tuple(place for place in places if place == "code")
    pattern = _regex(code)
    # In prose, a word in quotes is a value, and a line with a link often names someone else's work.
    in_prose = f"""https?://|["'`]{pattern}["'`]""" if _is_word(code) else None
    return [
        Detector(
            kind="regex",
            pattern=pattern,
            language=language,
            within=place,
            unless=_OTHER_TYPES.get(code) if place == "code" else in_prose,
        )
        for place in places
    ]


def keyword_of(argument: str) -> str | None:
    keyword = _KEYWORD_ARGUMENT.fullmatch(argument)
    return keyword[1] if keyword else None


def _by_syntax(call: CodeCall, arguments: str, language: str, compared: str = "") -> Detector:
    pattern = f"{'$OBJECT.' * call.chained}{call.name}({arguments}) {compared}"
    return Detector(kind="ast", pattern=pattern.strip(), language=language)


def _hole(argument: str, name: str, keep_literals: bool) -> str:
    if keyword := _KEYWORD_ARGUMENT.fullmatch(argument):
        return f"{keyword[1]}={_hole(keyword[2], name, keep_literals)}"
    return argument if keep_literals and _LITERAL.fullmatch(argument) else f"${name}"


def _regex(code: str) -> str:
    parts = _PART.findall(code.strip()) or [""]
    pattern = "".join(map(_as_regex, ["", *parts], parts, [*parts[1:], ""]))
    return r"\b" * _is_word(parts[0]) + pattern + r"\b" * _is_word(parts[-1])


def _as_regex(previous: str, part: str, following: str) -> str:
    if part.isspace():
        return r"\s+" if _is_word(previous) and _is_word(following) else r"\s*"
    literal = _SPECIAL.sub(r"\\\g<0>", part)
    if "=" not in part:
        return literal
    # `shell=True` is also written `shell = True`.
    return r"\s*" * bool(previous.strip()) + literal + r"\s*" * bool(following.strip())


def _is_word(token: str) -> bool:
    return bool(re.fullmatch(r"\w+", token, re.ASCII))
