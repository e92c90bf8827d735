"""Check the files and names that a lesson cites against the checkout, before the lesson is shown.

A thing counts as gone only if git shows that it was here. A lesson may well name a library's function, or a
file that is yet to be written.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from okl.agents.edits import text_of
from okl.briefing.page import marked
from okl.errors import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from okl.agents.history import History

_SECONDS = 0.3
_MOST_PER_LESSON = 6
_SPAN = r"(?i)((?:instead of|rather than|not|never|avoid|don't)(?: use| call)? )?`([^`\n]{3,200})`"
_FILE = r"[\w.@-]++(?:/[\w.@-]++)++"
_SYMBOL = r"(?:[\w$]++(?:\.|::|->))*+([A-Za-z_]\w{3,})(\(.*\))?"


def checked(lessons: list[dict[str, Any]], root: str) -> list[dict[str, Any]]:
    """Drop the lessons whose whole scope was deleted, and note on the others' cards what moved or went."""
    checkout = _Checkout(root)
    kept = []
    for lesson in lessons:
        scope = [_fixed_part(pattern) for pattern in lesson.get("paths") or () if pattern[:1] != "!"]
        files = _cited_files(lesson, scope)
        fates = {path: checkout.fate_of_path(path) for path in files}
        if scope and all(fates.get(path) == "" for path in scope):
            continue
        present = [fates[path] or path for path in files]
        fates |= {name: checkout.fate_of_symbol(name, present) for name in _cited_symbols(lesson)}
        notes = [_note(old, new) for old, new in fates.items() if new is not None]
        card = marked(lesson["card"], f"In this checkout, {'; '.join(notes)}.") if notes else lesson["card"]
        kept.append(lesson | {"card": card})
    return kept


def _note(old: str, new: str) -> str:
    from okl.text.sanitise import clean_code

    shown = re.sub(r"[`\s]", " ", clean_code(new))
    return f"`{old}` is now `{shown}`" if new else f"`{old}` no longer exists"


def _fixed_part(pattern: str) -> str:
    """The file or folder that a gitignore-style pattern is tied to. Empty if it can match anywhere."""
    if "/" not in pattern.rstrip("/"):
        return ""
    literal, *wild = re.split(r"[*?\[\\]", pattern, maxsplit=1)
    return (literal.rpartition("/")[0] if wild else literal).strip("/")


def _spans(lesson: dict[str, Any]) -> list[str]:
    """Code spans in the lesson's words, but for those that it warns against."""
    spans = re.findall(_SPAN, f"{lesson['title']}\n{lesson.get('body') or ''}")
    unwanted = {span for warning, span in spans if warning}
    return [span for _, span in spans if span not in unwanted]


def _cited_files(lesson: dict[str, Any], scope: list[str]) -> list[str]:
    named = [span for span in _spans(lesson) if re.fullmatch(_FILE, span)]
    files = dict.fromkeys([*scope, (lesson.get("example") or {}).get("path"), *named])
    inside = [path for path in files if path and not os.path.isabs(path) and ".." not in path.split("/")]
    return inside[:_MOST_PER_LESSON]


def _cited_symbols(lesson: dict[str, Any]) -> list[str]:
    example = lesson.get("example") or {}
    symbols = []
    for found in filter(None, (re.fullmatch(_SYMBOL, span, re.ASCII) for span in _spans(lesson))):
        name = found[1]
        distinctive = found[2] or "_" in name or not (name[1:].islower() or name.isupper())
        the_mistake = name in example.get("before", "") and name not in (example.get("after") or name)
        if distinctive and not the_mistake:
            symbols.append(name)
    return list(dict.fromkeys(symbols))[:_MOST_PER_LESSON]


class _Checkout:
    """Answers from the files where it can, because starting git costs more than the rest of a hook."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._history: History | None = None

    def fate_of_path(self, path: str) -> str | None:
        if os.path.lexists(os.path.join(self._root, path)):
            return None
        return self._ask(path, lambda history: history.fate_of_path(path))

    def fate_of_symbol(self, name: str, likely_files: list[str]) -> str | None:
        if any(re.search(rf"{name}\b", text_of(os.path.join(self._root, path))) for path in likely_files):
            return None
        return self._ask(name, lambda history: None if history.in_use(name) else history.fate_of_symbol(name))

    def _ask(self, name: str, question: Callable[[History], str | None]) -> str | None:
        from okl.agents.history import History

        self._history = self._history or History(self._root, _SECONDS)
        try:
            return question(self._history) if self._history.has_time() else None
        except Unavailable:
            return None
