"""Read one-line logs: `[date] category | what | action | count:N`."""

import re

from okl.base.errors import Invalid
from okl.engine.exchange.locations import is_for_agents
from okl.engine.exchange.titles import whole_draft
from okl.engine.exchange.values import Incoming, LeftOut, ParsedFile

_ENTRY = re.compile(
    r"\s*(?:[-*+]\s+)?(\[[^\]]*\d[^\]]*\](?!\()|\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\S*)[\s|]*(.*\|.*)"
)
_FIELD = re.compile(r"(?:`[^`]*`|\\\||[^|])+")
_COUNT = re.compile(r"count\s*[:=]\s*(\d{1,9})", re.IGNORECASE)


def is_log(name: str, text: str) -> bool:
    """One such line among rules does not make a log."""
    lines = [line for line in text.split("\n") if _says_something(line)]
    entries = sum(bool(_ENTRY.match(line)) for line in lines)
    return not is_for_agents(name) and entries > (0 if "learnings" in name.lower() else len(lines) / 2)


def _says_something(line: str) -> bool:
    return any(map(str.isalnum, line)) and not line.lstrip().startswith(("#", "<!--"))


def read_log(text: str) -> ParsedFile:
    """The date is quoted as written, and never interpreted."""
    found = ParsedFile([])
    for number, line in enumerate(text.split("\n"), 1):
        if not (entry := _ENTRY.match(line)):
            if _says_something(line):
                found.left_out.append(LeftOut(f"line {number}", line, "It is not an entry of the log."))
            continue
        fields = [field.strip().replace("\\|", "|") for field in _FIELD.findall(entry[2].strip())]
        count = _COUNT.fullmatch(fields[-1]) if fields else None
        fields = fields[:-1] if count else fields
        if len(fields) != 3 or not fields[2]:
            raise Invalid(
                f"Line {number} is not `[date] category | what | action | count:N`. "
                "Put any | of the text itself in backticks."
            )
        category, what, action = fields
        seen = f", seen {int(count[1])} times" if count and int(count[1]) > 1 else ""
        place = f"line {number} ({category}, {entry[1].strip('[] ')}{seen})"
        found.lessons.append(Incoming(draft=whole_draft(action, detail=what), place=place, words=action))
    return found
