"""Where one detector matches a text, whoever wrote it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from okl.base.errors import OklError, TooLarge
from okl.engine.gate.fragments import may_be_declaration
from okl.engine.gate.patterns import looks_around, rule_for
from okl.engine.gate.regexes import compiled
from okl.engine.gate.source import SourceText
from okl.engine.gate.values import Detector

if TYPE_CHECKING:
    from ast_grep_py import Config, Range

_MOST_TRIES_A_LINE = 20
_MOST_COLUMNS = 500_000_000
_LAYOUT = str.maketrans("'", '"', " \t\n,;")  # what a formatter may change


class Match(NamedTuple):
    row: int  # the first row of it that the change wrote, or else its first
    first_row: int
    last_row: int
    code: str  # without its layout; for a regex, the whole line
    doubtful: bool = False  # the rest of the file could show it to be no match


def unformatted(code: str) -> str:
    return code.translate(_LAYOUT)


def matches(detector: Detector, source: SourceText, grammar: str | None) -> Iterator[Match]:
    if detector.kind != "ast":
        found = _regex_matches(detector, source, grammar)
    elif grammar:
        found = _ast_matches(detector, source, grammar)
    else:
        return
    clears = None if detector.unless is None else compiled(detector.unless).search
    yield from (m for m in found if not (clears and clears(source.lines[m.row].encode(errors="replace"))))


def may_match(patterns: Iterable[str], source: SourceText, grammar: str) -> bool:
    """Try many plain patterns in one walk of the tree, since most changes match none of them."""
    try:
        rules = [rule_for(pattern, grammar)["rule"] for pattern in patterns]
        hits = _hits({"rule": {"any": rules}}, source, grammar)
        return any(source.is_suspect(m.row) or source.first_fresh(m.row, m.last_row) for m, _ in hits)
    except OklError:
        return True  # trying each alone says which one is at fault


def _hits(rule: "Config", source: SourceText, grammar: str) -> Iterator[tuple[Match, "Range"]]:
    for piece in source.pieces(grammar):
        nodes, top = piece.tree.find_all(rule), piece.rows.start
        # ast-grep counts the columns of a line again for each match on it.
        if len(nodes) > 100 and len(nodes) * max(map(len, source.lines)) > _MOST_COLUMNS:
            raise TooLarge("The file has too many matches on very long lines. Exclude it if it is minified.")
        for node in nodes:
            span = node.range()
            if (first := top + span.start.line) in piece.rows:
                last = min(max(first, top + span.end.line - (span.end.column == 0)), len(source.lines) - 1)
                yield Match(first, first, last, unformatted(node.text())), span


def _ast_matches(detector: Detector, source: SourceText, grammar: str) -> Iterator[Match]:
    doubtful = not source.whole and (source.reading(grammar).doubtful or looks_around(detector.pattern))
    for match, span in _hits(rule_for(detector.pattern, grammar), source, grammar):
        row = source.first_fresh(match.first_row, match.last_row)
        unsure = doubtful or (not source.whole and _depends_on_the_rest(span, source, grammar))
        yield match._replace(row=match.row if row is None else row, doubtful=unsure)


def _depends_on_the_rest(span: "Range", source: SourceText, grammar: str) -> bool:
    shift = len(source.reading(grammar).opening)
    start, end = span.start.index - shift, span.end.index - shift
    if start < 0 or end > len(source.text):
        return True
    before = source.text[max(start - 80, 0) : start].rpartition("\n")[2]
    return may_be_declaration(before, source.text[end : end + 80])


def _regex_matches(detector: Detector, source: SourceText, grammar: str | None) -> Iterator[Match]:
    regex = compiled(detector.pattern)
    found = (Match(row, row, row, unformatted(source.lines[row])) for row in _rows(regex, source))
    if detector.within == "anywhere":
        yield from found
    elif grammar:
        reading, pieces, piece = source.reading(grammar), source.pieces(grammar), None
        doubtful = reading.doubtful if detector.within == "code" else reading.unclear
        for match in found:
            while piece is None or match.row not in piece.rows:
                piece = next(pieces)
            columns = _columns(regex, source.lines[match.row].encode(errors="replace"))
            if any(piece.place_at(match.row, column) == detector.within for column in columns):
                yield match._replace(doubtful=doubtful)


def _rows(regex: Any, source: SourceText) -> Iterator[int]:
    text, row, position = source.text.encode(errors="replace"), 0, 0
    while position < len(text) and (hit := regex.search(text, position)) and hit.start() < len(text):
        row += text.count(b"\n", position, hit.start())
        yield row
        row, position = row + 1, text.index(b"\n", hit.start()) + 1


def _columns(regex: Any, line: bytes) -> Iterator[int]:
    """Where the line's matches have their first visible character."""
    for hit in islice(regex.finditer(line), _MOST_TRIES_A_LINE):
        yield len(line[: hit.end() - len(hit[0].lstrip())].decode(errors="replace"))
