"""Show code inside a line of Markdown."""

import re


def code_span(code: str) -> str:
    """Any code as one line of inline Markdown."""
    code = " ".join(code.split())
    longest = max(map(len, re.findall("`+", code)), default=0)
    ticks, space = "`" * (longest + 1), " " * bool(longest)
    return f"{ticks}{space}{code}{space}{ticks}"
