"""The names of code that a lesson cites."""

import re
from typing import NamedTuple

_MOST_NAMES = 6
_SPAN = re.compile(r"`([^`\n]+)`")
_DOTTED = re.compile(r"[A-Za-z_]\w{0,80}(?:(?:\.|::?|->)[A-Za-z_]\w{0,80}){0,8}", re.ASCII)
_COMPOUND = re.compile(r"[a-z0-9]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z]")
_RECOMMENDS = re.compile(r"\b(?:use|call|prefer|reuse)\b", re.IGNORECASE)
_TURNS = re.compile(
    r"\b(?:instead|rather|over|not|no|never|avoid|without|unless|only|stop|remov\w+|drop|replac\w+|deprecat\w+)\b"
    r"|n['’]?t\b",
    re.IGNORECASE,
)


class Name(NamedTuple):
    """`util.find_root` has the owner `util` and the word `find_root`."""

    owner: str
    word: str

    @property
    def is_distinctive(self) -> bool:
        return bool(_COMPOUND.search(self.word))

    @property
    def pattern(self) -> str:
        """A plain word such as `join` means little without its owner."""
        owned = self.owner and not self.is_distinctive
        return rf"\b{self.owner}(?:\.|::?|->){self.word}\b" if owned else rf"\b{self.word}\b"

    def __str__(self) -> str:
        return f"{self.owner}.{self.word}" if self.owner else self.word


def cited_names(text: str) -> list[Name]:
    """Those in code spans, and those elsewhere that can only be code."""
    quoted = [name for span in _SPAN.findall(text) for name in _names(span)]
    bare = [name for name in _names(_SPAN.sub(" ", text)) if name.is_distinctive]
    return [name for name in dict.fromkeys([*quoted, *bare]) if len(name.word) > 2][:_MOST_NAMES]


def recommended_names(title: str) -> list[Name]:
    """For where there is no reader, so only the plainest case: after "use", and before any word of contrast."""
    prose = _SPAN.sub(lambda span: "_" * len(span[0]), title)
    end = turn.start() if (turn := _TURNS.search(prose)) else len(title)
    verb = _RECOMMENDS.search(prose, 0, end)
    return cited_names(title[verb.end() : end]) if verb else []


def _names(code: str) -> list[Name]:
    return [Name(*["", *re.split(r"\W+", each)][-2:]) for each in _DOTTED.findall(code)]
