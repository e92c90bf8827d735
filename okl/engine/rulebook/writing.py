"""Write the files: one fact a line, in a fixed order, so that diffs are small."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import msgspec
import tomlkit

from okl.engine.rulebook.values import FORMAT, Ledger, Rulebook

_RULEBOOK_HEAD = """\
# What this repository's reviews have established. okl briefs coding agents with it, and gates pushes.
#
# Reword, scope or delete a rule, or add one under a name of your own, such as [no-print].
# A detector's `level` is "shadow" (off), "warn" or "block". An edit counts once it is on the default branch.
# `okl export rulebook` keeps your edits and a rule's `note`, but not comments. It counts `seen` (merged pull
# requests), `last_seen`, `seen_in` and `sources` afresh.
"""
_LEDGER_HEAD = """\
# Written by `okl export rulebook`, so that okl can go on from the rulebook with an empty store.
# Commit it, and do not edit it. A rule that is here and not in the rulebook stays dropped.
"""
_LONGEST_LIST = 100


def write_rulebook(book: Rulebook) -> str:
    rules = msgspec.to_builtins(book.rules, builtin_types=[date])
    return _RULEBOOK_HEAD + "".join(_lines({"format": FORMAT, "repo": book.repo, **rules}))


def write_ledger(ledger: Ledger) -> str:
    return _LEDGER_HEAD + "".join(_lines(msgspec.to_builtins(ledger)))


def _lines(table: dict[str, Any], heading: str = "") -> Iterator[str]:
    for name, value in table.items():
        if not isinstance(value, dict) and value not in ((), []):
            yield f"{name} = {_value(value)}\n"
    for name, value in table.items():
        if isinstance(value, dict):
            yield f"\n[{heading}{name}]\n"
            yield from _lines(value, f"{heading}{name}.")


def _value(value: Any) -> str:
    if isinstance(value, list | tuple):
        items = list(map(_value, value))
        if len(line := f"[{', '.join(items)}]") <= _LONGEST_LIST:
            return line
        return "[\n" + "".join(f"  {item},\n" for item in items) + "]"
    return _string(value) if isinstance(value, str) else tomlkit.item(value).as_string()


def _string(text: str) -> str:
    """Code and patterns are written as they are, without escapes, wherever TOML can."""
    if text.replace("\n", "").replace("\t", "").isprintable() and "'''" not in text:
        if "\n" in text:
            return f"'''\n{text}'''"
        if '"' in text or "\\" in text:
            return f"'''{text}'''" if "'" in text else f"'{text}'"
    return tomlkit.string(text).as_string()
