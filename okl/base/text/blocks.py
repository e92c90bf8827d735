"""Markdown blocks in which GitHub shows less than their text suggests: HTML blocks and tables."""

import re

FENCE = r"^ {0,3}(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^ {0,3}(?P=fence)[`~]*+[ \t]*$|\Z)"
_UP_TO_A_BLANK_LINE = r"[^\n]*+(?:\n[ \t]*+\S[^\n]*+)*+"
_BLOCK = re.compile(
    rf"{FENCE}|(?P<html>^ {{0,3}}</?(?:blockquote|center|d[dlt]|details|div|h[1-6r]|li|[ou]l|p|pre|section"
    rf"|summary|t(?:able|body|[dhr]|head))(?=[\s/>]){_UP_TO_A_BLANK_LINE})"
    rf"|^(?P<ruler>(?=[^\n]*\|)(?=[^\n]*-)[ :|-]++\n)(?P<rows>(?=[^\n]*\|){_UP_TO_A_BLANK_LINE})",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_BAR = re.compile(r"(?<!\\)\|")
_MAY_HIDE = re.compile(r"<[!?]|<\w[\w-]*+\s|!\[")


def as_rendered(text: str) -> str:
    """Without surplus table cells, and without backticks that would pass hidden markup off as code."""
    return _BLOCK.sub(_block, text) if "<" in text or "|" in text else text


def _block(found: re.Match[str]) -> str:
    if found["html"]:
        return _without_code_marks(found[0])
    if not found["ruler"]:
        return found[0]
    width = len(found["ruler"].strip().strip("|").split("|"))
    return found["ruler"] + "\n".join(_row(row, width) for row in found["rows"].split("\n"))


def _row(row: str, width: int) -> str:
    cells = _BAR.split(row)
    shown = width + (not cells[0].strip())
    if "".join(cells[shown:]).strip():
        cells = [*cells[:shown], ""]
    # A bar ends its cell even between backticks.
    is_split = any(cell.count("`") % 2 for cell in cells)
    return _without_code_marks("|".join(cells)) if is_split else "|".join(cells)


def _without_code_marks(text: str) -> str:
    return text.replace("`", "").replace("~~~", "") if _MAY_HIDE.search(text) else text
