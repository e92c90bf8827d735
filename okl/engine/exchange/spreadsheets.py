"""Read a table of rules, such as CodeRabbit's CSV export of learnings, also after a spreadsheet has saved it."""

import csv
import io
import re
import unicodedata

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.base.fields import web_address
from okl.base.text.languages import language_of
from okl.base.text.sanitise import clean_typed
from okl.engine.exchange.globs import paths_from
from okl.engine.exchange.sense import is_negative
from okl.engine.exchange.titles import whole_draft
from okl.engine.exchange.values import Incoming, LeftOut, ParsedFile
from okl.engine.lessons.values import Severity

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_NO_LEARNING = re.compile(r"(?:total|sum)?[\W\d]*", re.IGNORECASE)
_COLUMNS = {
    "learning": ("learning", "learnings", "rule", "rules", "lesson", "lessons", "title", "guideline"),
    "description": ("description", "body", "details", "reason", "why", "rationale"),
    "paths": ("paths", "path", "globs", "glob", "appliesto"),
    "repository": ("repository", "repo"),
    "severity": ("severity", "priority"),
    "language": ("language",),
    "type": ("type", "kind", "category", "section"),
    "status": ("status", "state", "enabled", "active"),
    "file": ("file",),
    "url": ("url",),
}
_IN_FORCE = ("", "active", "enabled", "approved", "accepted", "yes", "true")
_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("low", "minor", "info"), "low"),
    **dict.fromkeys(("", "medium", "normal"), "medium"),
    **dict.fromkeys(("high", "major", "critical"), "high"),
}


def is_table(text: str) -> bool:
    """For a file whose name does not say."""
    return (header := _header(text.split("\n", _LINES_ABOVE_HEADER))) is not None and header[2] > 1


def read_csv(text: str, repo: str) -> ParsedFile:
    lines = text.split("\n")
    if (header := _header(lines)) is None:
        raise Invalid("It has no `Learning` column, nor one named `Rule` or `Title`.")
    start, delimiter, _ = header
    rows = csv.reader(
        io.StringIO("\n".join(lines[start:])), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    found = ParsedFile([])
    try:
        names = next(rows)
        columns = _columns(names)
        for cells in rows:
            place = f"line {start + rows.line_num}"
            if any(cell.strip() for cell in cells[len(names) :]):
                raise Invalid(
                    f"The row at {place} has more cells than the header. Is a quotation mark missing?"
                )
            row = {column: cells[at].strip() for column, at in columns.items() if at < len(cells)}
            if _NO_LEARNING.fullmatch(row.get("learning", "")) or _names(cells) == _names(names):
                if row.get("description"):
                    found.left_out.append(LeftOut(place, row["description"], "It has no title."))
            elif _is_for(row.get("repository", ""), repo):
                found.lessons.append(_lesson(row, place))
            else:
                why = f"It is for {row['repository']}. Import it with --repo."
                found.left_out.append(LeftOut(place, row["learning"], why))
    except csv.Error as error:
        raise Invalid(f"Line {start + rows.line_num} is not valid CSV: {error}.") from None
    if unused := [
        name.strip() for at, name in enumerate(names) if name.strip() and at not in columns.values()
    ]:
        found.notes.append(f"These columns are not used: {', '.join(unused)[:500]}.")
    return found


def _header(lines: list[str]) -> tuple[int, str, int] | None:
    """Its line, delimiter and known columns. A title may stand above it, so the line with most of those wins."""
    found = [
        (len(columns), len(cells), -number, delimiter)
        for number, line in enumerate(lines[:_LINES_ABOVE_HEADER])
        for delimiter in _DELIMITERS
        if "learning" in (columns := _columns(cells := line.split(delimiter)))
    ]
    if not found:
        return None
    known, _, number, delimiter = max(found, key=lambda each: each[:3])
    return -number, delimiter, known


def _columns(cells: list[str]) -> dict[str, int]:
    names = _names(cells)
    found = {
        column: [names.index(each) for each in known if each in names] for column, known in _COLUMNS.items()
    }
    return {column: positions[0] for column, positions in found.items() if positions}


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[^a-z]", "", cell.lower()) for cell in cells]


def _is_for(named: str, repo: str) -> bool:
    """The column may hold the name alone, owner/name or an address. Empty means the whole organisation."""
    parts = unicodedata.normalize("NFKC", named).lower().removesuffix(".git").rstrip("/.").split("/")[-2:]
    return not named or parts == repo.lower().split("/")[-len(parts) :]


def _lesson(row: dict[str, str], place: str) -> Incoming:
    """The file is where the point came up, so it gives the language and does not limit the paths."""
    if (severity := _SEVERITIES.get(row.get("severity", "").lower().rstrip("."))) is None:
        raise Invalid(f"The severity at {place} is {row['severity'][:40]!r}, and not low, medium or high.")
    url, words = web_address(row.get("url")), clean_typed(row["learning"])
    detail = "\n\n".join(filter(None, [row.get("description"), url and f"From {url}"]))
    under = (kind,) if is_negative(kind := clean_typed(row.get("type", ""))) else ()
    status = clean_typed(row.get("status", ""))
    doubt = "" if status.lower() in _IN_FORCE else f"Its status is “{status[:40]}”."
    draft = replace(
        whole_draft(words, under, detail),
        severity=severity,
        paths=paths_from(re.sub(r"[;\n]", ",", row.get("paths", ""))),
        language=row.get("language") or language_of(row.get("file", "")),
    )
    return Incoming(draft=draft, place=place, words=words, under=under, doubt=doubt)
