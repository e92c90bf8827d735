"""Headlines that a tool prints alike for unrelated failures, and the lines that tell those apart."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_REACH = 14


class _Banner(NamedTuple):
    headline: str
    detail: str  # its group is what the line says
    kept: slice = slice(1)
    is_above: bool = False


_BANNERS = (
    # rustc names the types in the labels under the code, and Cargo lists a chain of causes.
    _Banner(r"^error: failed to (?:parse|load) manifest", r"^  +(\w.*)", slice(-1, None)),
    _Banner(r"^error(?:\[E\d+\])?: [^`]*$", r"^\s*\|[\s|^_-]*+(?!help)(.*`.*)"),
    # Gradle ends its chain with the root. Where that only points to other lines, those are the cause.
    _Banner(
        r"What went wrong:",
        r"^\s*> (?!Run with|Get more|Task |.*\b[Ss]ee (?:the |log))(.*)",
        slice(-1, None),
    ),
    _Banner(r"cannot find symbol$", r"^\s*(symbol ?: .*)"),
    _Banner(
        r"(?:type mismatch;?|incompatible types)$|Type Mismatch Error:",
        r"(?i)\b((?:found|required) *: .*)",
        slice(2),
    ),
    _Banner(r"● Test suite failed to run$", r"^\s*(\w+ .*)"),
    _Banner(r"^(?:│ )?Error: [A-Z][a-z ]+$", r"^│? +\d+: +(.*)"),  # Terraform quotes the line
    _Banner(r"linker command failed", r"^(?:\S*ld: (?!symbol|warning)|\s+(?=\"_))(.*)", is_above=True),
    _Banner(r"^(?:AssertionError|SyntaxError: invalid syntax)$", r"^    (\w.*)", is_above=True),
)
_ANY = re.compile("|".join(banner.headline for banner in _BANNERS))


def detail_of(headline: str, lines: Sequence[str], index: int) -> str:
    """`headline` starts at that index of the lines. Empty for one that speaks for itself."""
    if not _ANY.search(headline):
        return ""
    for banner in _BANNERS:
        if re.search(banner.headline, headline):
            above, below = lines[max(index - 4, 0) : index][::-1], lines[index + 1 : index + _REACH]
            details = []
            for line in above if banner.is_above else below:
                if _ANY.search(line) or line.startswith(("error", "warning")):
                    break
                details += re.findall(banner.detail, line)
            return "; ".join(details[banner.kept])
    return ""
