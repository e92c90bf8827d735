"""Change a JSON settings file and leave the rest as its owner wrote it: comments, order and spacing."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_PUNCTUATION = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | None  # None in an array
    value: Any
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    """Comments and trailing commas are allowed, and a file with nothing else is an empty object."""
    plain = _blanked(_TRAILING_COMMAS, _blanked(_COMMENTS, text))
    return (
        json.loads(plain, object_pairs_hook=_without_repeats, parse_constant=_refuse) if plain.strip() else {}
    )


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """The text with the fewest members removed or appended for it to hold `wanted`."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _blanked(_COMMENTS, text).strip():
        text = (text.rstrip() + newline).lstrip() + "{}" + newline
    while loads(text) != wanted:
        editor = _Editor(text, newline)
        text = editor.step(editor.skip(0), wanted)
    return text


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {json.dumps(key)} is there twice")
        found[key] = value
    return found


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Spaces stand in for what is hidden, so that offsets and line numbers stay true."""
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text)


class _Editor:
    """Makes one change to a document."""

    def __init__(self, text: str, newline: str) -> None:
        self.text, self.newline = text, newline
        self.code = _blanked(_COMMENTS, text)
        self.plain = _blanked(_TRAILING_COMMAS, self.code)
        indented = re.search(r'\n([ \t]+)"', self.code)
        self.unit = indented[1] if indented else "  "

    def skip(self, at: int) -> int:
        gap = _PUNCTUATION.match(self.plain, at)
        return gap.end() if gap else at

    def step(self, opening: int, wanted: Any) -> str:
        members, closing = self._members(opening)
        if isinstance(wanted, list):
            return self._step_in_array(opening, closing, members, wanted)
        for index, member in enumerate(members):
            if member.key not in wanted:
                return self._remove(opening, closing, members, index)
            if member.value != wanted[member.key]:
                return self._change(member, wanted[member.key])
        present = {member.key for member in members}
        key = next(key for key in wanted if key not in present)
        return self._append(opening, closing, members, f"{json.dumps(key)}: ", wanted[key])

    def _step_in_array(self, opening: int, closing: int, members: list[_Member], wanted: list[Any]) -> str:
        for index, member in enumerate(members):
            rest = [later.value for later in members[index:]]
            if index >= len(wanted) or (member.value != wanted[index] and wanted[index] in rest):
                return self._remove(opening, closing, members, index)
            if member.value != wanted[index]:
                return self._change(member, wanted[index])
        return self._append(opening, closing, members, "", wanted[len(members)])

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        members, at = [], self.skip(opening + 1)
        while self.plain[at] not in "]}":
            key, value_start = None, at
            if self.plain[opening] == "{":
                key, after_key = _DECODER.raw_decode(self.plain, at)
                value_start = self.skip(after_key)
            value, end = _DECODER.raw_decode(self.plain, value_start)
            members.append(_Member(key, value, at, value_start, end))
            at = self.skip(end)
        return members, at

    def _change(self, member: _Member, wanted: Any) -> str:
        if isinstance(wanted, dict | list) and type(wanted) is type(member.value):
            return self.step(member.value_start, wanted)
        value = self._dumped(wanted, self._margin(member.start))
        return self.text[: member.value_start] + value + self.text[member.end :]

    def _append(self, opening: int, closing: int, members: list[_Member], label: str, value: Any) -> str:
        margin = self._margin(opening)
        entry = self.newline + margin + self.unit + label + self._dumped(value, margin + self.unit)
        at = len(self.text[:closing].rstrip())  # after any comment that ends the container
        if not members:
            closing_line = "" if "\n" in self.text[at:closing] else self.newline + margin
            return self.text[:at] + entry + closing_line + self.text[at:]
        end = members[-1].end
        if "," in self.code[end:closing]:
            return self.text[:at] + entry + "," + self.text[at:]
        return self.text[:end] + "," + self.text[end:at] + entry + self.text[at:]

    def _remove(self, opening: int, closing: int, members: list[_Member], index: int) -> str:
        member = members[index]
        before = self.text[: member.start].rstrip()
        if len(self.code[: len(before)].rstrip()) < len(before) and not self._ends_line(member.end):
            before = self.text[: member.start]  # what follows must not join a comment's line
        if (comma := self.code.find(",", member.end, self.skip(member.end))) >= 0:
            return before + self.text[member.end : comma] + self.text[comma + 1 :]
        if index:
            comma = self.code.index(",", members[index - 1].end)
            return before[:comma] + before[comma + 1 :] + self.text[member.end :]
        if len(before) == opening + 1 and not self.text[member.end : closing].strip():
            return before + self.text[closing:]
        return before + self.text[member.end :]

    def _ends_line(self, at: int) -> bool:
        return self.text[at:].partition("\n")[0].strip() in ("", ",")

    def _margin(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip())]

    def _dumped(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self.unit).replace("\n", self.newline + margin)
