"""Inline waivers: `okl: ignore L-42 the reason`. A rule that a person added to the rulebook goes by its name."""

import re

from okl.engine.gate.matching import Match
from okl.engine.gate.source import SourceText
from okl.engine.gate.values import Detector

# Compiled on use, since a clean push needs neither.
_WAIVER = r"(?i)\bokl: ?ignore +((?:L-\d+[, ]*+)++|[a-z][a-z0-9-]*+)((?:(?!okl:).){0,300})"
_COMMENT_ONLY = r"(?i)\W*+okl:"


def reason_in(line: str, detector: Detector) -> str | None:
    """The reason that this line gives for waiving the lesson. A waiver without one does not count."""
    for waiver in re.finditer(_WAIVER, line):
        reason = waiver[2].strip(" \t:-–—*/#}>")
        named = set(waiver[1].upper().replace(",", " ").split())
        if named & set(map(str.upper, (detector.lesson_id, *detector.formerly))) and any(
            map(str.isalnum, reason)
        ):
            return reason
    return None


def waiver_for(match: Match, source: SourceText, detector: Detector) -> tuple[int, str] | None:
    """The row and reason of a waiver on the match's own lines, or on comment lines just above them."""
    rows = [match.row, match.first_row, match.last_row]
    for row in (match.row, match.first_row):
        while row > 0 and re.match(_COMMENT_ONLY, source.lines[row - 1]):
            row -= 1
            rows.append(row)
    return next(((row, reason) for row in rows if (reason := reason_in(source.lines[row], detector))), None)
