"""Doubt about a match in a hunk, which may start in the middle of a comment or a string."""

from okl.gate.matching import Match
from okl.gate.source import Source


def is_doubtful(match: Match, source: Source, grammar: str) -> bool:
    if source.first_line == 1:
        return False
    text = source.text
    closes_comment = "*/" in text and not 0 <= text.find("/*") < text.find("*/")
    return closes_comment or text.count('"""') % 2 == 1 or source.lines[match.row].lstrip().startswith("* ")
