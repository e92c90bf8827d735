"""Where one detector matches what a change wrote."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from okl.errors import TooLarge
from okl.gate.patterns import rule_for
from okl.gate.regexes import compiled
from okl.gate.source import Source
from okl.gate.values import Detector

if TYPE_CHECKING:
    from ast_grep_py import SgNode

LARGEST_PARSE = 8_000_000


class Match(NamedTuple):
    row: int  # the first row of it that the change wrote
    first_row: int
    last_row: int
    column: int


def matches(detector: Detector, source: Source, grammar: str | None) -> list[Match]:
    if detector.kind == "ast":
        found = _ast_matches(detector, source, grammar) if grammar else []
    else:
        found = list(_regex_matches(detector, source, grammar))
    if detector.unless is None:
        return found
    clears = compiled(detector.unless).search
    return [match for match in found if not clears(source.lines[match.row].encode(errors="replace"))]


def _tree(source: Source, grammar: str) -> "SgNode":
    if len(source.text) > LARGEST_PARSE:
        raise TooLarge(f"The file is too large to parse: the limit is {LARGEST_PARSE:,} characters.")
    return source.tree(grammar)


def _spans(detector: Detector, source: Source, grammar: str) -> Iterator[tuple[int, int, int]]:
    for node in _tree(source, grammar).find_all(rule_for(detector.pattern, grammar)):
        span = node.range()
        start, end = span.start, span.end
        yield start.line, max(start.line, end.line - (end.column == 0)), start.column


def _ast_matches(detector: Detector, source: Source, grammar: str) -> list[Match]:
    spans = list(_spans(detector, source, grammar))
    found = [
        Match(row, first, last, column)
        for first, last, column in spans
        if (row := source.first_fresh(first, last)) is not None
    ]
    if all(match.row == match.first_row for match in found):
        return found
    # An edit inside code that matched already did not make the mistake.
    old = source.before
    gained = Counter(source.lines[first].strip() for first, _, _ in spans)
    gained.subtract(old.lines[first].strip() for first, _, _ in _spans(detector, old, grammar))
    return [m for m in found if m.row == m.first_row or gained[source.lines[m.first_row].strip()] > 0]


def _regex_matches(detector: Detector, source: Source, grammar: str | None) -> Iterator[Match]:
    regex, text = compiled(detector.pattern), source.fresh_text.encode(errors="replace")
    index = position = 0
    while position <= len(text) and (hit := regex.search(text, position)):
        index += text.count(b"\n", position, hit.start())
        row = source.fresh[index]
        line = source.lines[row].encode(errors="replace")
        if detector.within == "anywhere":
            yield Match(row, row, row, 0)
        elif grammar:
            for column in _columns(regex, line):
                if _place(_tree(source, grammar), row, column) == detector.within:
                    yield Match(row, row, row, column)
                    break
        position = text.rfind(b"\n", 0, hit.start()) + len(line) + 2
        index += 1


def _columns(regex: Any, line: bytes) -> Iterator[int]:
    """Where the line's first few matches have their first visible character."""
    for hit, _ in zip(regex.finditer(line), range(20), strict=False):
        yield len(line[: hit.end() - len(hit[0].lstrip())].decode(errors="replace"))


def _place(node: "SgNode", row: int, column: int) -> str:
    place = "code"
    while child := next((c for c in node.named_children() if _holds(c, row, column)), None):
        node, kind = child, child.kind()
        if "comment" in kind:
            return "comments"
        if "string" in kind or "heredoc" in kind or kind in ("jsx_text", "text"):
            place = "string"
    return place


def _holds(node: "SgNode", row: int, column: int) -> bool:
    span = node.range()
    return (span.start.line, span.start.column) <= (row, column) < (span.end.line, span.end.column)
