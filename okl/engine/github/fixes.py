"""Whether merged code has the change that a review comment asked for. In doubt, it has not."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from okl.base.text.sanitise import clean_code
from okl.base.text.secrets import REDACTED
from okl.engine.threads.markdown import parse
from okl.engine.threads.suggestions import anchored, suggestions, tokens

_CONTEXT = 3  # lines above the comment's own, by which its place is found again
_REACH = 6  # how far from that place a fix may lie
_MOST_LINES = 60
_LONGEST_LINE = 200  # in tokens; comparing lines takes quadratic time
_LONGEST_TEXT = 2000
_COMMENT_MARK = re.compile(
    r"(?<!\S)(?:#(?!include|define|if|\[)|-- |[;%]{1,3} (?=[A-Za-z]+ [A-Za-z]))|//|/\*|<!--"
)
_WORD = re.compile(r"[^\W\d]\w*")
_SPAN = re.compile(r"`([^`\n]{1,200})`")
_NAME = re.compile(r"[A-Za-z_]\w+")
_ASKS_REMOVAL = re.compile(
    r"\b(?:remove|delete|drop|unnecessary|unneeded|unused|redundant|leftover|not needed|no need)\b",
    re.IGNORECASE,
)


class Fix(NamedTuple):
    """`after` is the code that took the place of the lines commented on, where that can be told."""

    after: str | None


class _Line(NamedTuple):
    number: int
    text: str
    tokens: tuple[str, ...]


def find_fix(
    body: str,
    diff_hunk: str,
    anchored_lines: int,
    line: int | None,
    merged: str,
    *,
    by_stranger: bool = False,
) -> Fix | None:
    """White space is ignored throughout, since formatters move it.

    The comment and its hunk were cleaned, so the file is too: otherwise redaction would look like a change.
    """
    old = _lines(anchored(diff_hunk, anchored_lines))[-_MOST_LINES:]
    seen = _lines(anchored(diff_hunk, anchored_lines + _MOST_LINES))
    above = seen[: len(seen) - len(old)][-_CONTEXT:]
    if not old or diff_hunk.rstrip("\n").rpartition("\n")[2].startswith("-"):
        return None  # on a blank or deleted line, there is nothing to compare with
    file = _lines(clean_code(merged))
    start = _place(file, above, old, (line or 1) - anchored_lines + 1)
    if start is None:
        return None
    is_kept = _starts_with(file[start:], old)
    if proposed := suggestions(body):
        return next((Fix(code) for code in proposed if _follows(file, start, old, code, is_kept)), None)
    if is_kept:
        return None
    near = file[start : start + len(old) + _REACH]
    fix = _by_a_stranger(body, diff_hunk, old, near) if by_stranger else _rewritten(body, old, near)
    if fix and REDACTED in (fix.after or "") and REDACTED in _text(old):
        return None  # what changed cannot be seen, and a secret is still there
    return fix


def _by_a_stranger(body: str, hunk: str, old: list[_Line], near: list[_Line]) -> Fix | None:
    """Their code is recommended only in words that the reviewer wrote or saw, and their comments never."""
    code = _lines("\n".join(_without_new_comment(line.text, hunk) for line in near))
    fix = None if _starts_with(code, old) else _rewritten(body, old, code)
    if not (fix and fix.after):
        return fix
    is_whole = set(fix.after.split("\n")) <= {line.text for line in near}
    is_vouched = set(_WORD.findall(fix.after)) <= set(_WORD.findall(f"{body} {hunk}"))
    return fix if is_whole and is_vouched else Fix(None)


def _without_new_comment(line: str, hunk: str) -> str:
    """By the marks of any language. Cutting too much only loses an example."""
    for mark in _COMMENT_MARK.finditer(line[:_LONGEST_TEXT]):
        code, comment = line[: mark.start()], line[mark.start() :]
        is_in_string = code.count('"') % 2 or code.count("'") % 2
        if not is_in_string and comment.strip() not in hunk:
            return code.rstrip()
    return line


def _lines(text: str) -> list[_Line]:
    numbered = enumerate(text.replace("\r\n", "\n").split("\n"), 1)
    return [_Line(number, line, tuple(tokens(line))) for number, line in numbered if line.strip()]


def _place(file: list[_Line], above: list[_Line], old: list[_Line], line: int) -> int | None:
    """The index at which the lines commented on begin, or began. The best match nearest to `line` wins."""
    if not above and line <= 1:
        return 0

    def evidence(start: int) -> int:
        matched = 0
        for offset, known in enumerate(reversed(above), 1):
            if start < offset or file[start - offset].tokens != known.tokens:
                break
            matched += len(known.tokens)
        return matched + (
            len(old[0].tokens) if start < len(file) and file[start].tokens == old[0].tokens else 0
        )

    def distance(start: int) -> int:
        return abs(file[min(start, len(file) - 1)].number - line) if file else 0

    best = max(range(len(file) + 1), key=lambda start: (evidence(start), -distance(start)))
    return best if evidence(best) >= 3 else None  # a lone brace or `end` is everywhere


def _text(lines: Sequence[_Line]) -> str:
    return "\n".join(line.text for line in lines)


def _flat(lines: Sequence[_Line]) -> list[str]:
    return [token for line in lines for token in line.tokens]


def _starts_with(lines: list[_Line], wanted: list[_Line]) -> bool:
    """However the lines are wrapped, as long as they end where a line ends."""
    expected, found = _flat(wanted), list[str]()
    for line in lines:
        if len(found) >= len(expected):
            break
        found += line.tokens
    return found == expected


def _follows(file: list[_Line], start: int, old: list[_Line], code: str, is_kept: bool) -> bool:
    new = _lines(code)
    if _flat(new) == _flat(old):  # it changes only white space
        return _text(old) != _text(new) == _text(file[start : start + len(new)])
    if is_kept and len(_flat(new)) < len(_flat(old)):
        return False
    if not new:
        return _likeness(old, file[start : start + len(old)]) < 0.5
    return any(_starts_with(file[at:], new) for at in range(max(start - min(len(new), _REACH), 0), start + 2))


def _rewritten(body: str, old: list[_Line], near: list[_Line]) -> Fix | None:
    """The lines changed. That counts if the names which the reviewer put forward, or objected to, agree."""
    said = parse(body)
    code = [block.code for block in said.blocks] + _SPAN.findall(" ".join(s.text for s in said.sentences))
    named, before = set(_NAME.findall(" ".join(code))), set(_flat(old))
    if inserted := next((near[:at] for at in range(len(near)) if _starts_with(near[at:], old)), None):
        return Fix(None) if (named - before) & set(_flat(inserted)) else None
    windows = [near[at : at + len(old)] for at in range(len(near))]
    new = max(windows, key=lambda window: _likeness(old, window), default=[])
    after = _text(new) if _likeness(old, new) >= 0.5 else None
    if wanted := named - before:
        return Fix(after) if wanted & set(_flat(new if after else near)) else None
    if named and after:
        return Fix(after) if named - set(_flat(new)) else None
    return Fix(after) if after or _ASKS_REMOVAL.search(body) else None


def _likeness(old: list[_Line], new: list[_Line]) -> float:
    return SequenceMatcher(
        None, _flat(old)[:_LONGEST_LINE], _flat(new)[:_LONGEST_LINE], autojunk=False
    ).ratio()
