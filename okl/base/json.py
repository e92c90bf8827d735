"""Values as JSON columns hold them."""

from typing import Any

import msgspec


def as_json(value: object) -> Any:
    """As a JSON column gives it back: with lists for tuples, so that the two compare equal."""
    return msgspec.json.decode(msgspec.json.encode(value))
