"""Read settings from environment variables."""

import os
from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec import Struct

from okl.base.errors import Invalid

T = TypeVar("T", bound=Struct)


def from_environment(kind: type[T], prefix: str = "OKL_", environ: Mapping[str, str] = os.environ) -> T:
    """Fill each field from its variable; an empty variable counts as unset. A bad value is named."""
    given = {}
    for field in msgspec.structs.fields(kind):
        name = prefix + field.name.upper()
        if value := environ.get(name, "").strip():
            try:
                given[field.name] = msgspec.convert(value, field.type, strict=False)
            except msgspec.ValidationError as error:
                raise Invalid(f"The setting {name} is not valid: {error}.") from None
    return kind(**given)
