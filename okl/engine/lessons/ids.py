"""A lesson's public id is its row number, written `L-42`."""

import re

from okl.base.errors import Invalid


def lesson_label(number: int) -> str:
    return f"L-{number}"


def lesson_number(label: str) -> int:
    if found := re.fullmatch(r"(?:[Ll]-?)?([0-9]{1,15})", label.strip()):
        return int(found[1])
    raise Invalid(f"A lesson's id looks like L-42, not {label[:40]!r}.")
