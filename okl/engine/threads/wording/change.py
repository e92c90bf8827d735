"""Say in words what a suggestion block does to the code."""

import re
from collections import Counter

from msgspec.structs import replace

from okl.engine.threads.suggestions import TokenEdit, edits, tokens
from okl.engine.threads.wording.english import FILLER
from okl.engine.threads.wording.prose import code_span

_LONGEST_QUOTE = 60
_SHORT_LINE, _LONGEST_LINE = 45, 100
_NEAR = 8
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
    one_line = (
        f"Write {code_span(gained[0])}" if len(gained) == 1 and len(gained[0]) <= _LONGEST_LINE else None
    )
    return _replacement("\n".join(dropped), "\n".join(gained)) or one_line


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
    found = _joined([_attached(edit, before, after) for edit in edits(before, after)], before)
    pairs = Counter(_in_context(edit, before, after) for edit in found)
    clear = [pair for pair, _ in pairs.most_common() if pair]
    only_names = len(clear) == len(pairs) and all(_NAME.fullmatch(side) for pair in clear for side in pair)
    if len(pairs) > 1 and not (only_names and len(pairs) == 2) and not (clear and pairs[clear[0]] > 1):
        clear = [(before, after)] if max(len(before), len(after)) <= _LONGEST_QUOTE else []
    phrases = [f"{code_span(new)} instead of {code_span(old)}" for old, new in clear[: 1 + only_names]]
    return "Use " + " and ".join(phrases) if phrases else None


def _attached(edit: TokenEdit, before: str, after: str) -> TokenEdit:
    """Start an insertion or a deletion at the token before it, so that both sides share their context."""
    if edit.removed and edit.added:
        return edit
    old_lead, new_lead = before[: edit.start], after[: edit.new_start]
    if old_lead and new_lead and not old_lead.endswith("\n") and not new_lead.endswith("\n"):
        return replace(edit, start=len(old_lead.rstrip()), new_start=len(new_lead.rstrip()))
    end, new_end = (
        len(before) - len(before[edit.end :].lstrip()),
        len(after) - len(after[edit.new_end :].lstrip()),
    )
    if edit.added:
        return replace(edit, start=end, end=end, new_end=new_end)
    return replace(edit, end=end, new_start=new_end, new_end=new_end)


def _joined(found: list[TokenEdit], before: str) -> list[TokenEdit]:
    """Edits within one expression read as one."""
    joined: list[TokenEdit] = []
    for edit in found:
        gap = before[joined[-1].end : edit.start] if joined else "\n"
        if "\n" not in gap and (len(gap) <= _NEAR or " " not in gap):
            last = joined.pop()
            edit = replace(edit, removed="", added="", start=last.start, new_start=last.new_start)
        joined.append(edit)
    return joined


def _in_context(edit: TokenEdit, before: str, after: str) -> tuple[str, str] | None:
    """Both sides of an edit, with as much code around them as a reader needs to recognise it."""
    if "\n" in before[edit.start : edit.end].strip() and len(before) > _SHORT_LINE:
        return None  # pieces of several lines do not read as one expression
    name, chunk, line = (
        (_grown(before, edit.start, edit.end, over), _grown(after, edit.new_start, edit.new_end, over))
        for over in (r"[\w.]", r"\S", ".")
    )
    if _NAME.fullmatch(edit.removed) and _NAME.fullmatch(edit.added) and not FILLER.intersection(name):
        return name[0].strip("."), name[1].strip(".")
    is_marker = all(chunk) and not re.search(r"\w", "".join(chunk)) and min(map(len, chunk)) > 1
    choices = [line, chunk] if max(map(len, line)) <= _SHORT_LINE and not is_marker else [chunk, line]
    readable = (
        pair
        for pair in choices
        if all(0 < len(side) <= _LONGEST_QUOTE and (pair is line or _is_whole(side)) for side in pair)
    )
    return next(readable, None)


def _grown(code: str, start: int, end: int, over: str = r"\S") -> str:
    run = re.compile(f"{over}*")
    left, right = run.findall(code[:start][::-1])[0], run.findall(code[end:])[0]
    return " ".join(code[start - len(left) : end + len(right)].split())


def _is_whole(code: str) -> bool:
    return (
        code not in FILLER
        and code.count('"') % 2 == 0
        and len(re.findall(r"(?<!\w)'|'(?!\w)", code)) % 2 == 0
        and not code.startswith("= ")
        and all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))
    )
