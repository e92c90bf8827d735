"""How okl marks what it writes into a repository, so that it can replace it and never imports it."""

import re

from okl.base.errors import Invalid

BEGIN, END = "<!-- okl:begin -->", "<!-- okl:end -->"
GENERATED = "<!-- Written by `okl export`, which replaces this file. -->"
_MARK = re.compile(rf"^(?:{BEGIN}|{END})(?=[ \t]*\r?$)", re.MULTILINE)


def with_block(text: str, lines: list[str]) -> str:
    """`text` with its managed block replaced, or added at the end. All else stays, line endings too."""
    newline = "\r\n" if "\r\n" in text else "\n"
    block = newline.join([BEGIN, *lines, END])
    if span := _span(text):
        return text[: span[0]] + block + text[span[1] :]
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    return text + gap + block + newline


def without_block(text: str) -> str:
    """Lines keep their numbers."""
    span = _span(text)
    return text[: span[0]] + "\n" * text.count("\n", *span) + text[span[1] :] if span else text


def _span(text: str) -> tuple[int, int] | None:
    marks = list(_MARK.finditer(text))
    if marks and [mark[0] for mark in marks] != [BEGIN, END]:
        raise Invalid(f"It should have one {BEGIN} and, after it, one {END}. Mend or remove them.")
    return (marks[0].start(), marks[1].end()) if marks else None
