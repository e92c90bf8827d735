"""Find what a file marks as deprecated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from okl.engine.checkup.files import File

_MARK = re.compile(
    r"@(?:\w+\.)?deprecated\b|[#\[]\[deprecated\b|\[obsolete\b|^\W*deprecated[:.]|\.\. deprecated::",
    re.IGNORECASE,
)
_WARNING = re.compile(r"DeprecationWarning|\bdeprecate\(|\.\. deprecated::|^\s*(?:\"\"\")?Deprecated[:.]")
_WHOLE_FILE = re.compile(r"\bthis (?:\w+ ){1,2}(?:is|has been) deprecated\b", re.IGNORECASE)
_ASIDE = re.compile(r"\s*(?:--|//|/?\*|#|@|\[|\)|[\"'])")
_KEYWORD = r"\b(?:function|def|fn|func|fun|class|struct|interface)\s+(?:\([^)\n]{0,80}\)\s*)?(?:\w+[.:]+)*"
DEFINITION = re.compile(rf"{_KEYWORD}(\w+)")
_OTHER_DEFINITION = re.compile(r"\b(\w+)\??\s*(?:\(|=|:\s|;)")
_REACH, _TOP_LINES, _INTO_A_BODY = 12, 8, 5


class Mark(NamedTuple):
    """The rows of a mark and of the definition that it is on."""

    word: str
    row: int
    defined_at: int


def marks_in(file: File) -> Iterator[Mark]:
    if file.is_prose or not re.search("(?i)deprecat|obsolete", file.text):
        return
    lines = file.text.split("\n")
    for row, line in enumerate(lines):
        mark = _in_a_body(lines, row) if _WARNING.search(line[:300]) else None
        if mark is None and _MARK.search(line[:300]):
            mark = _above_a_definition(lines, row)
        if mark:
            yield mark


def is_deprecated_file(file: File) -> bool:
    return bool(_WHOLE_FILE.search("\n".join(file.text[:2000].split("\n")[:_TOP_LINES])))


def _above_a_definition(lines: list[str], row: int) -> Mark | None:
    for at, line in enumerate(lines[row + 1 : row + _REACH], row + 1):
        if not _ASIDE.match(line):
            found = DEFINITION.search(line[:300]) or _OTHER_DEFINITION.search(line[:300])
            return Mark(found[1], row, at) if found else None
    return None


def _in_a_body(lines: list[str], row: int) -> Mark | None:
    """A warning under a condition is about some argument, and not about the function."""
    for at in range(row - 1, max(row - _INTO_A_BODY, 0) - 1, -1):
        if re.match(r"\s*(?:if|elif|else|except|with)\b", lines[at]):
            return None
        if (found := DEFINITION.search(lines[at][:300])) and _indent(lines[at]) < _indent(lines[row]):
            return Mark(found[1], row, at)
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
