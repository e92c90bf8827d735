"""Read CodeRabbit's CSV export of learnings, also after a spreadsheet has saved it."""

import csv
import io
import re
import unicodedata
from collections import Counter

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.base.fields import web_address
from okl.base.text.languages import language_of
from okl.engine.exchange.values import Incoming, ParsedFile
from okl.engine.threads.wording import word_text

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_NO_LEARNING = re.compile(r"(?:total|sum)?[\W\d]*", re.IGNORECASE)


def read_csv(text: str, repo: str) -> ParsedFile:
    lines = text.split("\n")
    start, delimiter = _header(lines)
    rows = csv.reader(
        io.StringIO("\n".join(lines[start:])), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    lessons, elsewhere = [], Counter[str]()
    try:
        columns = _names(next(rows))
        for cells in rows:
            place = f"line {start + rows.line_num}"
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise Invalid(
                    f"The row at {place} has more cells than the header. Is a quotation mark missing?"
                )
            row = dict(zip(columns, (cell.strip() for cell in cells), strict=False))
            if _NO_LEARNING.fullmatch(row.get("learning", "")) or _names(cells) == columns:
                continue
            if _is_for(row.get("repository", ""), repo):
                lessons.append(_lesson(row, place))
            else:
                elsewhere[row["repository"]] += 1
    except csv.Error as error:
        raise Invalid(f"Line {start + rows.line_num} is not valid CSV: {error}.") from None
    notes = [
        f"Passed over {count} for {name}. Import them with --repo."
        for name, count in elsewhere.most_common(20)
    ]
    return ParsedFile(lessons, notes)


def _header(lines: list[str]) -> tuple[int, str]:
    """Of the lines that have a Learning column, the one with most columns: a title may stand above it."""
    found = [
        (len(names), -number, delimiter)
        for number, line in enumerate(lines[:_LINES_ABOVE_HEADER])
        for delimiter in _DELIMITERS
        if "learning" in (names := _names(line.split(delimiter)))
    ]
    if not found:
        raise Invalid("It has no `Learning` column, so it is not CodeRabbit's export.")
    _, number, delimiter = max(found, key=lambda each: each[:2])
    return -number, delimiter


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[^a-z]", "", cell.lower()) for cell in cells]


def _is_for(named: str, repo: str) -> bool:
    """The column may hold the name alone, owner/name or an address. Empty means the whole organisation."""
    parts = unicodedata.normalize("NFKC", named).lower().removesuffix(".git").rstrip("/.").split("/")[-2:]
    return not named or parts == repo.lower().split("/")[-len(parts) :]


def _lesson(row: dict[str, str], place: str) -> Incoming:
    """The file is where the point came up, so it gives the language and does not limit the paths."""
    draft, url = word_text(row["learning"]), web_address(row.get("url"))
    body = f"{draft.body}\n\nFrom {url}".strip() if url else draft.body
    return Incoming(draft=replace(draft, body=body, language=language_of(row.get("file", ""))), place=place)
