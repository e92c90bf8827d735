"""The plain values that a lesson is made of."""

from typing import Literal

from msgspec import Struct

from okl.engine.lessons.vocabulary import Kind as Kind
from okl.engine.lessons.vocabulary import State as State

Severity = Literal["low", "medium", "high"]
Retirement = Literal["wrong", "replaced", "obsolete"]
Verdict = Literal["keep", "unsure", "skip"]
# What the repository's files say of a lesson. Empty until it has been checked.
Checked = Literal["", "holds", "outdated", "documented", "linted"]

COVERED: tuple[Checked, ...] = ("documented", "linted")
LIVE: tuple[State, ...] = ("candidate", "active")


class Example(Struct, frozen=True):
    """Code that a reviewer objected to, and what replaced it. The path only hints at scope."""

    path: str
    before: str
    after: str | None = None


class Quotation(Struct, frozen=True):
    """A line of a file in the repository."""

    file: str
    line: int
    text: str


class Draft(Struct, frozen=True, kw_only=True):
    """A lesson's wording. `paths` (gitignore-style patterns) and `language` limit where it applies."""

    title: str
    body: str = ""
    kind: Kind = "rule"
    severity: Severity = "medium"
    paths: tuple[str, ...] = ()
    language: str | None = None
    example: Example | None = None
