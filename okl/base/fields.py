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


def pull_number_in(typed: str) -> int | None:
    """As people name a pull request: 41, #41, PR 41, or its address."""
    named = r"(?:(?:pr|pull(?: request)?)\s*)?#?([0-9]{1,15})|https?://\S+/pull/([0-9]{1,15})(?:[/#?]\S*)?"
    found = re.fullmatch(named, typed.strip(), re.IGNORECASE)
    return int(found[1] or found[2]) if found else None


def repo_name_in(typed: str) -> str:
    """owner/name, out of a repository's address for a browser or for git. Anything else stays as it is."""
    address = r"(?:https?://|ssh://)?(?:git@)?[\w.-]+(?::[0-9]+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?(?:[/#?].*)?"
    found = re.fullmatch(address, typed.strip())
    return found[1] if found else typed.strip()
