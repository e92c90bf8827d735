"""Field types that payloads and requests share."""

import re
from typing import Annotated

from msgspec import Meta

NAME_PATTERN = r"^[A-Za-z0-9_.-]{1,100}/[A-Za-z0-9_.-]{1,100}$"
Name = Annotated[str, Meta(pattern=NAME_PATTERN, description="owner/name")]
# Any whole number that fits a database column, such as a line's or a pull request's.
Number = Annotated[int, Meta(ge=0, le=2**63 - 1)]
GitHubId = Number
RowId = Number  # an id that okl gave out


def web_address(url: str | None) -> str:
    """Addresses end up in links, so anything but a plain web address is dropped."""
    return url if url and re.fullmatch(r"https?://[\w.:/#?=&%~+@-]{1,2000}", url) else ""
