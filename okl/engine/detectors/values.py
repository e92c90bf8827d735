"""The plain values that drafting, backtests and levels pass around."""

from typing import Literal

from msgspec import Struct

from okl.engine.gate.values import Detector

# Who wrote a pattern. `words`: a reviewer named the code to avoid. `edit`: a suggestion or the merged fix
# removed it. `remedy`: a reviewer named only what to use, on a line with one thing that it could replace.
Origin = Literal["person", "words", "edit", "remedy", "model", "ci"]
Outcome = Literal["passed", "failed", "inconclusive"]


class Objection(Struct, frozen=True, kw_only=True):
    """Code that a trusted reviewer objected to. `pr` is None for an example that a person recorded."""

    path: str
    before: str
    after: str | None = None
    words: str = ""
    # The lines that the change added around `before`: a name defined there is being renamed, not banned.
    added: str = ""
    # The lesson's, where the path cannot tell: a `.h` file may be C or C++.
    language: str | None = None
    pr: int | None = None


class Drafted(Struct, frozen=True):
    """A pattern, and the merged pull requests on which it matches what reviewers objected to."""

    detector: Detector
    origin: Origin
    pulls: tuple[int, ...] = ()


class Sample(Struct, frozen=True):
    """Accepted code: a file of the default branch, or a hunk of merged pull request `pr`."""

    path: str
    text: str
    pr: int | None = None
    first_line: int = 1


class Hit(Struct, frozen=True):
    path: str
    line: int
    code: str
    pr: int | None = None


class MatchCount(Struct, frozen=True):
    """How often accepted code matches. A place is a file of the branch, or a merged pull request."""

    lines: int = 0
    places: int = 0
    places_hit: int = 0
    hits: tuple[Hit, ...] = ()


class Backtest(Struct, frozen=True, kw_only=True):
    """`branch` is None where the default branch could not be read."""

    outcome: Outcome
    reason: str
    merged: MatchCount = MatchCount()
    branch: MatchCount | None = None
