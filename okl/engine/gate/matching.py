"""Where one detector matches what a change wrote."""

from collections import Counter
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
    from ast_grep_py import Config, Range, SgNode

_MOST_TRIES_A_LINE = 20
_MOST_COLUMNS = 500_000_000
_LAYOUT = str.maketrans("'", '"', " \t\n,;")  # what a formatter may change


class Match(NamedTuple):
    row: int  # the first row of it that the change wrote
    first_row: int
    last_row: int
    doubtful: bool = False  # the rest of the file could show it to be no match


def matches(detector: Detector, source: SourceText, grammar: str | None) -> list[Match]:
    """At most one for each row."""
    if detector.kind == "ast":
        found = _ast_matches(detector, source, grammar) if grammar else []
    else:
        found = list(_regex_matches(detector, source, grammar))
    if detector.unless is not None:
        clears = compiled(detector.unless).search
        found = [match for match in found if not clears(source.lines[match.row].encode(errors="replace"))]
    return list({match.row: match for match in found}.values())


def may_match(patterns: Iterable[str], source: SourceText, grammar: str) -> bool:
    """Try many plain patterns in one walk of the tree, since most changes match none of them."""
    try:
        rules = [rule_for(pattern, grammar)["rule"] for pattern in patterns]
        hits = _hits({"rule": {"any": rules}}, source, grammar)
    except OklError:
        return True  # trying each alone says which one is at fault
    return any(source.first_fresh(span.start.line, span.end.line) is not None for _, span in hits)


def _hits(rule: "Config", source: SourceText, grammar: str) -> list[tuple["SgNode", "Range"]]:
    nodes = source.tree(grammar).find_all(rule)
    # ast-grep counts the columns of a line again for each match on it.
    if len(nodes) > 100 and len(nodes) * max(map(len, source.lines)) > _MOST_COLUMNS:
        raise TooLarge("The file has too many matches on very long lines. Exclude it if it is minified.")
    return [(node, span) for node in nodes if (span := node.range()).start.line < len(source.lines)]


def _ast_matches(detector: Detector, source: SourceText, grammar: str) -> list[Match]:
    doubtful = not source.whole and (source.reading(grammar).doubtful or looks_around(detector.pattern))
    rule = rule_for(detector.pattern, grammar)
    hits, found = _hits(rule, source, grammar), []
    for node, span in hits:
        first, end = span.start.line, span.end
        last = max(first, end.line - (end.column == 0))
        if (row := source.first_fresh(first, last)) is not None:
            unsure = doubtful or (not source.whole and _depends_on_the_rest(span, source, grammar))
            found.append((node, Match(row, first, min(last, len(source.lines) - 1), unsure)))
    if not found or (not source.removes and all(match.row == match.first_row for _, match in found)):
        return [match for _, match in found]
    # Reformatting code that matched already, or an edit beside or inside it, did not make the mistake.
    gained = _tally(hits, source) - _tally(_hits(rule, source.before, grammar), source.before)
    return [
        match
        for node, match in found
        if ("code", _unformatted(node)) in gained
        and (match.row == match.first_row or ("head", source.lines[match.first_row].strip()) in gained)
    ]


def _tally(hits: list[tuple["SgNode", "Range"]], source: SourceText) -> Counter[tuple[str, str]]:
    """How often each piece of code matches, and each line starts a match."""
    heads = Counter(("head", source.lines[span.start.line].strip()) for _, span in hits)
    return heads + Counter(("code", _unformatted(node)) for node, _ in hits)


def _unformatted(node: "SgNode") -> str:
    return node.text().translate(_LAYOUT)


def _depends_on_the_rest(span: "Range", source: SourceText, grammar: str) -> bool:
    shift = len(source.reading(grammar).opening)
    start, end = span.start.index - shift, span.end.index - shift
    if start < 0 or end > len(source.text):
        return True
    before = source.text[max(start - 80, 0) : start].rpartition("\n")[2]
    return may_be_declaration(before, source.text[end : end + 80])


def _regex_matches(detector: Detector, source: SourceText, grammar: str | None) -> Iterator[Match]:
    regex, text = compiled(detector.pattern), source.fresh_text.encode(errors="replace")
    index = position = 0
    while position <= len(text) and (hit := regex.search(text, position)):
        index += text.count(b"\n", position, hit.start())
        row = source.fresh[index]
        line = source.lines[row].encode(errors="replace")
        if detector.within == "anywhere":
            yield Match(row, row, row)
        elif grammar:
            reading = source.reading(grammar)
            columns = (column + (0 if row else len(reading.opening)) for column in _columns(regex, line))
            if any(source.places(grammar).at(row, column) == detector.within for column in columns):
                yield Match(row, row, row, reading.doubtful if detector.within == "code" else reading.unclear)
        position = text.rfind(b"\n", 0, hit.start()) + len(line) + 2
        index += 1


def _columns(regex: Any, line: bytes) -> Iterator[int]:
    """Where the line's matches have their first visible character."""
    for hit in islice(regex.finditer(line), _MOST_TRIES_A_LINE):
        yield len(line[: hit.end() - len(hit[0].lstrip())].decode(errors="replace"))
