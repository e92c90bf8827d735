"""What a file will hold once an agent's edit is made, worked out before the host makes it."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LARGEST_FILE = 2_000_000
_PATCH_START = "*** Begin Patch"


class FileEdit:
    """`after` is None when the edit does not fit the file. The host then refuses it, or guesses."""

    def __init__(self, path: str, before: str, after: str | None) -> None:
        self.path = path
        self.before = before
        self.after = after

    def as_diff(self, name: str, longest: int) -> str:
        """Only the new lines, which is all that ranking needs, and no secret among them."""
        from okl.base.text.sanitise import clean_code

        old = set(self.before.split("\n"))
        new = "\n".join(line for line in (self.after or "").split("\n") if line not in old)
        new = clean_code(new[: 2 * longest])[:longest]
        if not new or not name.isprintable():
            return ""
        lines = [f"+{line}\n" for line in new.split("\n")]
        return f"--- a/{name}\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n{''.join(lines)}"


def target_of(arguments: dict[str, Any], folder: str) -> str:
    """The absolute path that a tool call names, if any."""
    path = _first(arguments, "file_path", "path", "absolute_path")
    return os.path.join(folder, path) if path else ""


def edits_of(arguments: dict[str, Any], folder: str) -> list[FileEdit]:
    """Hosts spell the same few shapes differently: a whole file, replacements, or a patch."""
    patch = _first(arguments, "command", "patch", "input") or ""
    if _PATCH_START in patch:
        return _patched(patch, folder)
    if not (path := target_of(arguments, folder)):
        return []
    before = text_of(path)
    content = _first(arguments, "content", "contents", "file_text")
    after = _replaced(before, arguments.get("edits") or [arguments]) if content is None else content
    return [FileEdit(path, before, after)]


def text_of(path: str) -> str:
    """Empty for what is not a readable file. Going past the limit shows that a file is too large."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read(LARGEST_FILE + 2).removeprefix("\ufeff")


def _first(arguments: dict[str, Any], *names: str) -> str | None:
    texts = (arguments[name] for name in names if isinstance(arguments.get(name), str))
    return next((text.replace("\r\n", "\n") for text in texts), None)


def _replaced(text: str, replacements: list[dict[str, Any]]) -> str | None:
    for each in replacements:
        old, new = _first(each, "old_string", "old_str"), _first(each, "new_string", "new_str")
        if old is None or new is None:
            return None
        if old not in text:
            if (found := _loosely(old.removesuffix("\n"), text, 0)) is None:
                return None
            old, new = found[0], _indented_like(found[0], new.removesuffix("\n"))
        everywhere = each.get("replace_all") or each.get("allow_multiple")
        text = text.replace(old, new, -1 if everywhere and old else each.get("expected_replacements", 1))
    return text


def _loosely(lines: str, text: str, start: int) -> re.Match[str] | None:
    """Codex and Gemini CLI find lines whatever the space round them."""
    pattern = "\n".join(rf"[ \t]*+{re.escape(line.strip())}[ \t]*+" for line in lines.split("\n"))
    return re.compile(f"^{pattern}$", re.MULTILINE).search(text, start)


def _indented_like(model: str, lines: str) -> str:
    wanted, given = (text[: len(text) - len(text.lstrip(" \t"))] for text in (model, lines))
    return "\n".join(wanted + line.removeprefix(given) for line in lines.split("\n"))


def _patched(patch: str, folder: str) -> list[FileEdit]:
    """Read the patch format of the `apply_patch` tool."""
    edits = []
    for section in patch.replace("\n*** Move to: ", "\nMove to: ").split("\n*** ")[1:]:
        heading, *lines = section.split("\n")
        action, _, name = heading.partition(" File: ")
        if action not in ("Add", "Update"):
            continue
        path = os.path.join(folder, name.strip())
        before = text_of(path)
        if lines and lines[0].startswith("Move to: "):
            path = os.path.join(folder, lines.pop(0).removeprefix("Move to: ").strip())
        edits.append(FileEdit(path, before, _with_hunks(before if action == "Update" else "", lines)))
    return edits


def _with_hunks(text: str, lines: list[str]) -> str | None:
    """Hunks have no line numbers: each is found by its content, after the one before it."""
    text = "\n" + text.removesuffix("\n") + "\n" if text else "\n"
    pieces, copied, at = [], 0, 0
    if not lines or not lines[0].startswith("@@"):
        lines = ["@@", *lines]
    for hunk in "\n".join(["", *lines]).rstrip("\n").split("\n@@")[1:]:
        anchor, *body = hunk.split("\n")
        at = max(at, text.find(anchor.strip(), at))
        if not body:
            continue
        old, new = ("".join(f"\n{line[1:]}" for line in body if line[:1] != mark) for mark in "+-")
        start = text.find(old + "\n", text.rfind("\n", 0, at + 1)) if old else len(text) - 1
        if start < 0:
            if (found := _loosely(old[1:], text, max(text.rfind("\n", 0, at + 1), copied) + 1)) is None:
                return None
            start, old = found.start() - 1, f"\n{found[0]}"
        pieces += [text[copied:start], new]
        copied = at = start + len(old)
    return ("".join(pieces) + text[copied:])[1:]
