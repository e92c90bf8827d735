"""Which of a detector's matches a change made: those that were not there, or were waived, before it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from okl.base.errors import TooLarge
from okl.engine.gate.matching import Match, matches, unformatted
from okl.engine.gate.regexes import compiled
from okl.engine.gate.source import SourceText
from okl.engine.gate.values import Detector
from okl.engine.gate.waivers import waiver_for

_MOST_MATCHES = 100_000
_MOST_REWRAPPED = 500  # each is looked for in all the removed text
_TOO_MANY = f"The file has more than {_MOST_MATCHES:,} matches."


def new_matches(detector: Detector, source: SourceText, grammar: str | None) -> Iterator[Match]:
    """At most one for each row. Raises an OklError where it cannot go on."""
    hits = list(islice(matches(detector, source, grammar), _MOST_MATCHES))
    found = [match for match in hits if source.is_suspect(match.row)]
    plainly_new = not source.removes and all(source.is_fresh(match.first_row) for match in found)
    if found and not plainly_new:
        earlier = list(islice(matches(detector, source.before, grammar), _MOST_MATCHES))
        if len(earlier) == _MOST_MATCHES:
            raise TooLarge(_TOO_MANY)
        found = _gained(detector, source, found, hits, earlier)
    yield from {match.row: match for match in found}.values()
    if len(hits) == _MOST_MATCHES:
        raise TooLarge(_TOO_MANY)


def _gained(
    detector: Detector, source: SourceText, found: list[Match], hits: list[Match], earlier: list[Match]
) -> list[Match]:
    """Reformatting code that matched already, or an edit beside or inside it, did not make the mistake."""
    before = source.before
    standing, stood = _unwaived(detector, source, hits), _unwaived(detector, before, earlier)
    now, then = _tally(standing, source), _tally(stood, before)
    gained = {True: now - then, False: _tally(hits, source) - _tally(earlier, before)}
    unwaived, old_rows = set(standing), {match.first_row for match in stood}

    def is_new(match: Match) -> bool:
        more = gained[match in unwaived]
        if ("code", match.code) not in more:
            return False
        if source.is_fresh(match.first_row):
            return True
        head = "head", source.lines[match.first_row].strip()
        return head in more and source.old_rows.get(match.first_row) not in old_rows

    found = list(filter(is_new, found))
    if detector.kind == "regex" and len(found) <= _MOST_REWRAPPED:
        lost = then - now
        return _not_rewrapped(detector, source, found, [m for m in stood if ("code", m.code) in lost])
    return found


def _unwaived(detector: Detector, source: SourceText, hits: list[Match]) -> list[Match]:
    if "okl:" not in source.text.lower():
        return hits
    return [match for match in hits if not waiver_for(match, source, detector)]


def _tally(hits: list[Match], source: SourceText) -> Counter[tuple[str, str]]:
    """How often each piece of code matches, and each line starts a match."""
    heads = Counter(("head", source.lines[match.first_row].strip()) for match in hits)
    return heads + Counter(("code", match.code) for match in hits)


def _not_rewrapped(
    detector: Detector, source: SourceText, found: list[Match], lost: list[Match]
) -> list[Match]:
    """A regex sees lines, which a formatter splits and joins. Each match that went excuses one that came."""

    def times(text: SourceText, match: Match) -> int:
        return len(compiled(detector.pattern).findall(text.lines[match.row].encode(errors="replace")))

    kept = set(source.old_rows.values())
    lost = [match for match in lost if match.row not in kept]
    spare, removed = sum(times(source.before, match) for match in lost), unformatted(source.removed_text)
    new = []
    for match in found:
        was_there = spare and (match.code in removed or any(old.code in match.code for old in lost))
        if was_there and source.is_fresh(match.row) and (needed := times(source, match)) <= spare:
            spare -= needed
        else:
            new.append(match)
    return new
