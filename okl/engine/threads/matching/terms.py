"""What a masked text is about: the names in its code and the stems of its other words."""

import re

from okl.base.text.words import words
from okl.engine.threads.wording.english import FILLER
from okl.engine.threads.wording.prose import ADDRESS, CODE, unmask

_DOTTED = re.compile(r"[A-Za-z_]\w*+(?:(?:\.|::?|->)[A-Za-z_]\w*+)*+")
# Reviewers often leave the backticks off a name whose shape gives it away.
_SPAN = re.compile(
    rf'{CODE}|"\w++"|'
    r"(?<![\w.])(?=[\w.:]{0,80}?(?:\w_|_\w|\w\w(?:\.|::)[A-Za-z_]\w|[a-z][A-Z]|"
    rf"\w\((?!s\)))){_DOTTED.pattern}",
    re.ASCII,
)
_KEYWORDS = frozenset(
    """a an and are as be by def do else elseif end fn for from func function if in is it local not of on or
    return self that the then this to with foo bar""".split()  # noqa: SIM905
)
_PATH = re.compile(r"[\w.~$-]*+(?:/[\w.*-]++)++/?")
_LONGEST_NAME = 60
_IDLE = FILLER | frozenset(
    """almost always appropriate around avoid behind currently drop generally kind kinds never over prefer
    preferred pretty proper remove typically unnecessary usually wherever""".split()  # noqa: SIM905
)
_NO_CONTENT = re.compile(rf"{ADDRESS}|^Write |as in the example|\(see the example\)|next to(?= `)")


def spans(masked: str) -> list[str]:
    return [unmask(span).strip("`") for span in _SPAN.findall(masked)]


def names_in(code: str) -> list[str]:
    """Each dotted name, cut to its last two parts. One-letter receivers such as `t.` say nothing."""
    if _PATH.fullmatch(code):
        return [code.strip("/").replace(".", "_")[-_LONGEST_NAME:]]
    found = []
    for dotted in _DOTTED.findall(code):
        dotted = re.sub(r"\.(?=\w$)", "_", dotted)  # `stdint.h` is one name
        parts = [
            part for part in re.split(r"\.|::?|->", dotted) if len(part) > 1 and part not in ("self", "this")
        ]
        if parts and (len(parts) > 1 or parts[0] not in _KEYWORDS):
            found.append(".".join(parts[-2:])[-_LONGEST_NAME:])
    return found


def names(masked: str) -> list[str]:
    return list(dict.fromkeys(name for span in spans(masked) for name in names_in(span)))


def last_part(name: str) -> str:
    return name if name.startswith("'") else name.rpartition(".")[2]


def terms(masked: str) -> list[str]:
    """Stems and numbers in order, each once. A name in code counts as one word."""
    text = _SPAN.sub(_as_words, _NO_CONTENT.sub(" ", masked))
    found: list[str] = []
    for token in re.findall(r"\w+(?:'[a-z]+)?", text):
        if token.lower() not in _IDLE:
            found += [token[:20]] if token.isdigit() else _stems(token.partition("'")[0])
    return list(dict.fromkeys(found))


def _as_words(span: re.Match[str]) -> str:
    code = unmask(span[0])
    return " ".join(["", *map(last_part, names_in(code)), *re.findall(r"\b\d+\b", code), ""])


def _stems(token: str) -> list[str]:
    stems = words(token)
    return [stems[-1][1:]] if stems and stems[-1].startswith("=") else stems
