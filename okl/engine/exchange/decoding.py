"""Turn a file's bytes into text."""

from okl.base.errors import Invalid

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# The library's default also refuses Western text that is dense with code and punctuation.
_MOSTLY_GIBBERISH = 0.5


def text_of(name: str, content: bytes) -> str:
    from charset_normalizer import from_bytes  # slow to import

    if content.startswith((_ZIP, _OLD_OFFICE)):
        raise Invalid(
            f"{name} is a workbook or another packed document. Save its sheet as CSV, and import that."
        )
    # Left to choose among all code pages, it takes short Western text for Baltic or Czech.
    found = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
        threshold=_MOSTLY_GIBBERISH,
    ).best()
    if found is None:
        raise Invalid(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(found)
