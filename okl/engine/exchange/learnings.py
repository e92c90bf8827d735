"""Read one-line logs: `[date] category | what | action | count:N`."""

import re

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.engine.exchange.values import Incoming, ParsedFile
from okl.engine.threads.wording import word_text

_ENTRY = re.compile(r"\s*(?:[-*+]\s+)?\[([^\]]*\d[^\]]*)\](?!\()\s*(.*)")
_FIELD = re.compile(r"(?:`[^`]*`|\\\||[^|])+")
_COUNT = re.compile(r"count\s*[:=]\s*(\d{1,9})", re.IGNORECASE)


def is_log(text: str) -> bool:
    return any((entry := _ENTRY.match(line)) and entry[2].count("|") >= 2 for line in text.split("\n"))


def read_log(text: str) -> ParsedFile:
    """Other lines, such as headings, are passed over. The date is quoted as written, and never interpreted."""
    lessons = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (entry := _ENTRY.match(line)):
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
        draft = word_text(action)
        seen = f", seen {int(count[1])} times" if count and int(count[1]) > 1 else ""
        body = "\n\n".join(filter(None, [what, action if len(action) > len(draft.title) + 1 else ""]))
        place = f"line {number} ({category}, {entry[1].strip()}{seen})"
        lessons.append(Incoming(draft=replace(draft, body=body), place=place))
    return ParsedFile(lessons)
