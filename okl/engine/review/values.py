"""What a review is given, and what it answers."""

from typing import ClassVar

from msgspec import Struct

from okl.engine.gate.values import Report, Unchecked
from okl.engine.lessons.values import Example

COULD_NOT_REVIEW = 2
LONGEST_REASON = 600
_LINES_OF_A_PRECEDENT, _LONGEST_PRECEDENT = 3, 200


class Precedent(Struct, frozen=True, omit_defaults=True):
    """The end of some code that a reviewer objected to, and what they asked for there."""

    code: str
    asked: str = ""


def precedent(example: Example, asked: str = "") -> Precedent:
    return Precedent(
        "\n".join(example.before.split("\n")[-_LINES_OF_A_PRECEDENT:])[-_LONGEST_PRECEDENT:], asked
    )


class ReviewRule(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    reason: str = ""
    paths: tuple[str, ...] = ()
    language: str | None = None
    url: str | None = None
    precedents: tuple[Precedent, ...] = ()


class Review(Report, frozen=True, kw_only=True):
    """Its findings only advise, so the one way to fail is to leave something unreviewed."""

    command: ClassVar[str] = "okl review"
    outcomes: ClassVar[tuple[str, str, str]] = ("reviewed", "", "could not review everything")

    @property
    def exit_code(self) -> int:
        return COULD_NOT_REVIEW if self.unchecked else 0


def gap(path: str, reason: str) -> Unchecked:
    return Unchecked(path=path, reason=reason, level="warn")


def not_reviewed(reason: str) -> Review:
    return Review(verdict="warn", unchecked=(gap("*", reason),))
