"""Check and clean the wording that a person, a program or a file gives for a lesson."""

import hashlib
from typing import Any

import msgspec

from okl.base.errors import Conflict, Invalid, TooLarge
from okl.base.json import as_json
from okl.base.scope import compiled_paths
from okl.base.text.languages import LANGUAGES
from okl.base.text.sanitise import clean_code, clean_typed
from okl.engine.lessons.values import Draft

LONGEST_TITLE = 500
LONGEST_TEXT = 65_536
MOST_PATHS = 100
LONGEST_PATH = 1000


def checked_draft(draft: Draft) -> Draft:
    return msgspec.convert(checked_fields(as_json(draft)), Draft)


def checked_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Takes and returns some of a Draft's fields, as JSON values."""
    return {name: _CHECKS[name](value) if name in _CHECKS else value for name, value in fields.items()}


def revision_of(draft: Draft) -> str:
    return hashlib.sha256(msgspec.json.encode(draft)).hexdigest()[:16]


def require_revision(draft: Draft, read: str | None) -> None:
    """A stranger can edit their comment while a maintainer is still reading the lesson made of it."""
    if read is not None and read != revision_of(draft):
        raise Conflict("Its words have changed since you read them. Read it again first.")


def _within(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise TooLarge(f"A lesson's {what} has at most {limit:,} characters; this one has {len(text):,}.")
    return text


def _title(text: str) -> str:
    text = _within(text, LONGEST_TITLE, "title")
    # A title is plain text, so one that is all markup, such as `<!-- -->`, is about that markup.
    if title := " ".join((clean_typed(text) or clean_code(text).replace("<!--", "")).split()):
        return title
    raise Invalid("A lesson needs a title.")


def _paths(patterns: list[str]) -> list[str]:
    if len(patterns) > MOST_PATHS:
        raise TooLarge(f"A lesson has at most {MOST_PATHS} paths.")
    cleaned = [" ".join(clean_code(_within(each, LONGEST_PATH, "path")).split()) for each in patterns]
    cleaned = [pattern.removeprefix("./") or "**" for pattern in cleaned if pattern]
    for pattern in cleaned:
        compiled_paths((pattern,))
    return list(dict.fromkeys(cleaned))


def _language(name: str | None) -> str | None:
    if name and name.lower() not in LANGUAGES:
        raise Invalid(f"okl knows no language {name[:40]!r}. It knows: {', '.join(sorted(LANGUAGES))}.")
    return name.lower() if name else None


def _example(example: dict[str, str | None] | None) -> dict[str, str | None] | None:
    if example is None:
        return None
    return {
        part: text and clean_code(_within(text, LONGEST_TEXT, "example")) for part, text in example.items()
    }


_CHECKS: dict[str, Any] = {
    "title": _title,
    "body": lambda text: clean_typed(_within(text, LONGEST_TEXT, "body")),
    "paths": _paths,
    "language": _language,
    "example": _example,
}
