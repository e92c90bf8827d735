"""What a review is given, and what it answers."""

from typing import ClassVar

from msgspec import Struct

from okl.engine.gate.values import Report, Unchecked

COULD_NOT_REVIEW = 2
LONGEST_REASON = 600


class ReviewRule(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    reason: str = ""
    paths: tuple[str, ...] = ()
    language: str | None = None
    url: str | None = None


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
