"""Say in words what a suggestion block does to the code."""

import re
from collections import Counter

from msgspec.structs import replace

from okl.learning.suggestions import Edit, edits, tokens
from okl.learning.wording.prose import code_span

_LONGEST_QUOTE = 60
_NEAR = 16
_NAME = re.compile(r"[A-Za-z_][\w.:]*")


def describe(before: str, after: str) -> str | None:
    """A title for the edit, or None where it is too large to put in a line."""
    old, new = _filled_lines(before), _filled_lines(after)
    if tokens(before) == tokens(after):
        return _layout(before, after, old, new)
    dropped, gained = [line for line in old if line not in new], [line for line in new if line not in old]
    if not dropped and not gained:
        return f"Put {_quote(new[0])} before {_quote(old[0])}" if old[0] != new[0] else None
    if not gained:
        return f"Remove {_quote(dropped[0])}"
    if not dropped:
        side = "before" if gained[0] == new[0] else "after"
        return f"Add {_quote(gained[0])}" + (f" {side} {_quote(old[0])}" if len(old) == 1 else "")
    return _replacement("\n".join(dropped), "\n".join(gained))


def _filled_lines(code: str) -> list[str]:
    return [line.strip() for line in code.split("\n") if line.strip()]


def _quote(code: str) -> str:
    code = " ".join(code.split())
    return code_span(code if len(code) <= _LONGEST_QUOTE else code[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + " …")


def _layout(before: str, after: str, old: list[str], new: list[str]) -> str | None:
    if not old:
        return "Remove the blank line" if not after else None
    if len(old) != len(new):
        return f"Write {_quote(old[0])} on {'one line' if len(new) == 1 else f'{len(new)} lines'}"
    if old != new:
        return (
            f"Use the spacing in {_quote(next(line for line in new if line not in old or line == new[-1]))}"
        )
    if grown := after.count("\n") - before.count("\n"):
        return f"{'Add a' if grown > 0 else 'Remove the'} blank line next to {_quote(old[0])}"
    return f"Fix the white space around {_quote(old[0])}" if before != after else None


def _replacement(before: str, after: str) -> str | None:
    found = _joined(edits(before, after), before)
    pairs = Counter(_in_context(edit, before, after) for edit in found)
    short = [pair for pair, _ in pairs.most_common() if max(map(len, pair)) <= _LONGEST_QUOTE and all(pair)]
    if len(pairs) > 1 and max(len(before), len(after)) <= _LONGEST_QUOTE:
        short = [(before, after)]
    elif not short or (len(pairs) > 2 and pairs[short[0]] == 1):
        return None
    phrases = [f"{code_span(new)} instead of {code_span(old)}" for old, new in short[:2]]
    return "Use " + (", and ".join(phrases) if sum(map(len, phrases)) < 90 else phrases[0])


def _joined(found: list[Edit], before: str) -> list[Edit]:
    """Edits within one expression read as one."""
    joined: list[Edit] = []
    for edit in found:
        gap = before[joined[-1].end : edit.start] if joined else "\n"
        if "\n" not in gap and (len(gap) <= _NEAR // 2 or " " not in gap):
            last = joined.pop()
            edit = replace(edit, removed="", added="", start=last.start, new_start=last.new_start)
        joined.append(edit)
    return joined


def _in_context(edit: Edit, before: str, after: str) -> tuple[str, str]:
    """Both sides of an edit, with as much code around them as a reader needs to recognise it."""
    if _NAME.fullmatch(edit.removed) and _NAME.fullmatch(edit.added):
        return _grown(before, edit.start, edit.end, r"[\w.]"), _grown(
            after, edit.new_start, edit.new_end, r"[\w.]"
        )
    if max(len(before), len(after)) <= _LONGEST_QUOTE * 2 // 3 and "\n" not in before + after:
        return before, after
    old, new = _grown(before, edit.start, edit.end), _grown(after, edit.new_start, edit.new_end)
    if old and new and _balanced(old) and _balanced(new):
        return old, new
    old_line = _grown(before, edit.start, edit.end, ".")
    new_line = _grown(after, edit.new_start, edit.new_end, ".")
    return (old_line, new_line) if max(len(old_line), len(new_line)) <= _LONGEST_QUOTE else (old, new)


def _grown(code: str, start: int, end: int, over: str = r"\S") -> str:
    run = re.compile(f"{over}*")
    left, right = run.findall(code[:start][::-1])[0], run.findall(code[end:])[0]
    return " ".join(code[start - len(left) : end + len(right)].split())


def _balanced(code: str) -> bool:
    return all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))
