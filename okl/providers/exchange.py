"""What goes to a reader, what comes back, and the ways in which that fails."""

from typing import NamedTuple

from okl.base.errors import Unavailable
from okl.engine.reader.questions import BadAnswer


class Reply(NamedTuple):
    text: str
    tokens: int | None = None


class ModelAway(Unavailable):
    """It is not configured, not logged in, did not answer, or has used up its tokens."""

    def __init__(self, message: str, may_have_cost: bool = False) -> None:
        super().__init__(message)
        self.may_have_cost = may_have_cost


class TooSlow(ModelAway):
    """It was still working when the time was up."""

    def __init__(self, message: str, may_have_cost: bool = True) -> None:
        super().__init__(message, may_have_cost)


class Refused(BadAnswer):
    """It would not take the question. A shorter one may do."""
