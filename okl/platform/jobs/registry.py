"""How a feature declares its jobs and schedules. okl.wiring.features lists the modules that do.

A job runs at least once and may run again, so it must be safe to repeat.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

if TYPE_CHECKING:
    from okl.platform.service import Service

# Each lane has a thread of its own in every worker, so a slow remote party holds up only its own lane.
Lane = Literal["core", "github", "model"]
LANES: tuple[Lane, ...] = get_args(Lane)

One = TypeVar("One", bound=Callable[["Service", str], None])
Many = TypeVar("Many", bound=Callable[["Service", list[str]], None])
Timed = TypeVar("Timed", bound=Callable[["Service"], None])


class Later(Exception):
    """Raised by a job that cannot go on before `at`. It costs no attempt."""

    def __init__(self, at: float) -> None:
        super().__init__(f"postponed until {at:.0f}")
        self.at = at


@dataclass(frozen=True)
class JobKind:
    run: Callable[["Service", list[str]], None]
    lane: Lane
    batch: int = 1
    every: float | None = None


JOBS: dict[str, JobKind] = {}


def job(name: str, lane: Lane = "core") -> Callable[[One], One]:
    def register(function: One) -> One:
        JOBS[name] = JobKind(lambda service, keys: function(service, keys[0]), lane)
        return function

    return register


def batch_job(name: str, size: int, lane: Lane = "core") -> Callable[[Many], Many]:
    """Takes up to `size` keys at a time. If it fails, each key is tried alone."""

    def register(function: Many) -> Many:
        JOBS[name] = JobKind(function, lane, size)
        return function

    return register


def every(seconds: float, name: str, lane: Lane = "core") -> Callable[[Timed], Timed]:
    def register(function: Timed) -> Timed:
        JOBS[name] = JobKind(lambda service, _: function(service), lane, every=seconds)
        return function

    return register
