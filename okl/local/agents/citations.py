"""Check the files and names that a lesson cites against the checkout, before the lesson is shown.

A thing counts as gone only if git shows that it was here. A lesson may well name a library's function, or a
file that is yet to be written.
"""

from __future__ import annotations

import json
import os
import re
import time
from binascii import crc32

from okl.base.errors import Unavailable
from okl.base.home import home, write_private
from okl.engine.briefing.names import wanted_and_unwanted
from okl.engine.briefing.page import marked
from okl.local.agents.deadline import hook_seconds
from okl.local.agents.edits import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from okl.local.agents.history import GitHistory

_SHARE_OF_A_HOOK = 0.15
_MOST_PER_LESSON = 6
_NO_TRACE = ""
_FILE = r"[\w.@-]++(?:/[\w.@-]++)++"
_SYMBOL = r"(?:[\w$]++(?:\.|::|->))*+([A-Za-z_]\w{3,})(\(.*\))?"


def checked(lessons: list[dict[str, Any]], root: str) -> list[dict[str, Any]]:
    """Drop the lessons whose whole scope was deleted, and note on the others' cards what moved or went."""
    checkout = _Checkout(root)
    kept = []
    for lesson in lessons:
        scope = [_fixed_part(pattern) for pattern in lesson.get("paths") or () if pattern[:1] != "!"]
        if scope and all(_is_inside(path) and checkout.fate_of_path(path) == "" for path in scope):
            continue
        if lesson.get("form") == "line":  # there are scores of these, and git has time for only a few
            kept.append(lesson)
            continue
        files = _cited_files(lesson, scope)
        fates = {path: checkout.fate_of_path(path) for path in files}
        present = [fates[path] or path for path in files]
        fates |= {name: checkout.fate_of_symbol(name, present) for name in _cited_symbols(lesson)}
        notes = [_note(old, new) for old, new in fates.items() if new is not None]
        card = marked(lesson["card"], f"In this checkout, {'; '.join(notes)}.") if notes else lesson["card"]
        kept.append(lesson | {"card": card})
    checkout.save()
    return kept


def _note(old: str, new: str) -> str:
    from okl.base.text.sanitise import clean_code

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
    return wanted_and_unwanted(f"{lesson['title']}\n{lesson.get('body') or ''}")[0]


def _cited_files(lesson: dict[str, Any], scope: list[str]) -> list[str]:
    named = [span for span in _spans(lesson) if re.fullmatch(_FILE, span)]
    files = dict.fromkeys([*scope, (lesson.get("example") or {}).get("path", ""), *named])
    return list(filter(_is_inside, files))[:_MOST_PER_LESSON]


def _is_inside(path: str) -> bool:
    return bool(path) and not os.path.isabs(path) and ".." not in path.split("/")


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
    """Answers without git where it can, because starting git costs more than the rest of a hook.

    It remembers for the day in which file each name was last seen, or that git has no trace of it.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._history: GitHistory | None = None
        self._memory = os.path.join(home(), "cache", f"names-{crc32(os.fsencode(root)):08x}.json")
        self._today = time.strftime("%Y-%m-%d")
        self._fates: dict[str, str | None] = {}
        try:
            self._seen_in: dict[str, str] = json.loads(text_of(self._memory))[self._today]
        except (ValueError, KeyError):
            self._seen_in = {}

    def fate_of_path(self, path: str) -> str | None:
        if os.path.lexists(os.path.join(self._root, path)):
            self._seen_in.pop(path, None)
            return None
        if path not in self._fates:  # many lessons share a scope
            self._fates[path] = self._ask(path, lambda history: history.fate_of_path(path))
        return self._fates[path]

    def fate_of_symbol(self, name: str, likely_files: list[str]) -> str | None:
        for path in filter(None, [self._seen_in.get(name), *likely_files]):
            if _has_word(text_of(os.path.join(self._root, path)), name):
                return None

        def search(history: GitHistory) -> str | None:
            if path := history.file_using(name):
                self._seen_in[name] = path
                return None
            self._seen_in.pop(name, None)
            return history.fate_of_symbol(name)

        return self._ask(name, search)

    def save(self) -> None:
        if self._history:
            from contextlib import suppress

            with suppress(OSError):
                write_private(self._memory, json.dumps({self._today: self._seen_in}).encode())

    def _ask(self, name: str, question: Callable[[GitHistory], str | None]) -> str | None:
        if self._seen_in.get(name) == _NO_TRACE:
            return None
        from okl.local.agents.history import GitHistory

        had_all_the_time = self._history is None
        self._history = self._history or GitHistory(self._root, hook_seconds() * _SHARE_OF_A_HOOK)
        try:
            fate = question(self._history)
        except Unavailable:
            if not had_all_the_time:
                return None
            fate = None
        if fate is None:
            self._seen_in.setdefault(name, _NO_TRACE)
        return fate


def _has_word(text: str, word: str) -> bool:
    """The pattern starts with the word, which lets `re` skip ahead to it."""
    return word in text and re.search(rf"{word}\b(?<!\w{word})", text) is not None
