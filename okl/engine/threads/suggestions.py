"""Code in a review comment: suggestion blocks, the lines they would replace, and the edit between the two."""

import re
from difflib import SequenceMatcher

from msgspec import Struct

from okl.engine.threads.markdown import parse

_TOKEN = re.compile(r"\w+|[=!<>~]==?|&&|\|\||->|=>|::|\+\+|\.\.\.?|\S")
# Aligning tokens takes quadratic time at worst, so a longer change counts as one replacement.
_MOST_ALIGNED_TOKENS = 200


class TokenEdit(Struct, frozen=True):
    """One changed run of tokens, as written, and where it lies in the old and the new code."""

    removed: str
    added: str
    start: int = 0
    end: int = 0
    new_start: int = 0
    new_end: int = 0


def suggestions(body: str) -> list[str]:
    """The code of each suggestion block. An empty one deletes the anchored lines."""
    return [block.code for block in parse(body).blocks if block.info == "suggestion"]


def anchored(diff_hunk: str, count: int = 1) -> str:
    """The last `count` lines of a hunk without diff marks, on the side of the diff that it ends on."""
    lines = diff_hunk.replace("\r\n", "\n").removesuffix("\n").split("\n")
    lines = [line for line in lines if not line.startswith(("@@", "\\"))]
    other_side = "+" if lines and lines[-1].startswith("-") else "-"
    return "\n".join([line[1:] for line in lines if not line.startswith(other_side)][-max(count, 1) :])


def tokens(code: str) -> list[str]:
    """Names, numbers and operators, in any language. White space is dropped."""
    return _TOKEN.findall(code)


def edits(before: str, after: str) -> list[TokenEdit]:
    """The changed runs of tokens, in order. A change of white space alone gives none."""
    old, new = list(_TOKEN.finditer(before)), list(_TOKEN.finditer(after))
    found = []
    for old_from, old_to, new_from, new_to in _changes([t[0] for t in old], [t[0] for t in new]):
        start, end = _span(old, old_from, old_to)
        new_start, new_end = _span(new, new_from, new_to)
        found.append(TokenEdit(before[start:end], after[new_start:new_end], start, end, new_start, new_end))
    return found


def _changes(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    head = _shared_length(old, new)
    tail = _shared_length(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_ALIGNED_TOKENS:
        return [(head, head + len(old), head, head + len(new))]
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(head + a, head + b, head + c, head + d) for step, a, b, c, d in steps if step != "equal"]


def _shared_length(old: list[str], new: list[str]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))


def _span(found: list[re.Match[str]], first: int, stop: int) -> tuple[int, int]:
    end = found[stop - 1].end() if stop else 0
    return found[first].start() if first < stop else end, end
