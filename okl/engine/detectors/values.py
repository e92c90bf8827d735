"""The plain values that drafting, backtests and levels pass around."""

from typing import Literal

from msgspec import Struct

from okl.engine.gate.values import Detector

# Who wrote a pattern. `model`: the reader. `words`: a reviewer named the call to avoid. `edit`: fixes
# replaced it. `remedy` is found only in older stores.
Origin = Literal["person", "words", "edit", "remedy", "model", "ci"]
Outcome = Literal["passed", "failed", "inconclusive"]
HITS_KEPT, NEWEST_KEPT = 20, 8
# A rule can lapse. After this many more flagged changes were merged, the reader looks at its pattern again.
_HITS_BETWEEN_LOOKS = 3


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
    shown: str = ""  # the lines that GitHub shows above the comment
    opening: str = ""  # the file from its first line, if the hunk starts there
    url: str = ""
    at: float = 0


class Drafted(Struct, frozen=True):
    """A pattern, and the merged pull requests on which it matches what reviewers objected to."""

    detector: Detector
    origin: Origin
    pulls: tuple[int, ...] = ()


class Hit(Struct, frozen=True):
    path: str
    line: int
    code: str
    pr: int | None = None
    commit: str = ""
    around: str = ""


class MatchCount(Struct, frozen=True):
    """How often accepted code matches. A place is a merged change, or a file of the default branch."""

    lines: int = 0
    places: int = 0
    places_hit: int = 0
    hits: tuple[Hit, ...] = ()


class Caught(Struct, frozen=True):
    """A review comment that a pattern would have saved."""

    pr: int
    path: str
    url: str


class Backtest(Struct, frozen=True, kw_only=True):
    """`merged` counts the changes since the rule came up. `branch` is None where that was not read."""

    outcome: Outcome = "inconclusive"
    reason: str = ""
    merged: MatchCount = MatchCount()
    earlier: MatchCount = MatchCount()
    branch: MatchCount | None = None
    confirmed: bool = False  # the reader saw a sample of what it flags, and found none of it wrong
    # The review comments that repeated the lesson after its first pull request, and those that it matches.
    later: int = 0
    caught: tuple[Caught, ...] = ()
    # From a checkout: the newest commit, its time, and a digest of the trial.
    commit: str = ""
    until: float = 0
    basis: str = ""
    # How many changes a checkout had flagged when the reader last looked, or else at its first backtest.
    looked_at: int | None = None

    @property
    def unseen(self) -> int:
        """The changes flagged since, once they are enough for another look."""
        more = 0 if self.looked_at is None else self.merged.places_hit - self.looked_at
        return more if more >= _HITS_BETWEEN_LOOKS else 0
