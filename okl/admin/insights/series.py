"""Spread counts by day over periods that suit their span."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from okl.base.times import DAY, moment

Period = Literal["day", "week", "month", "year"]
# Each period, and the longest span in days that it is used for.
_SPANS: dict[Period, int] = {"day": 21, "week": 280, "month": 2200}
# A day since the epoch, the name of a line, and what to add to it.
Count = tuple[int, str, int]


class Series(Struct, frozen=True):
    period: Period
    starts: list[date]
    lines: dict[str, list[int]]


def series_of(counts: Iterable[Count], names: Sequence[str]) -> Series | None:
    """From the first count to the last, with the empty periods between. Lines of zeros are left out."""
    if not (dated := [(int(day), name, count) for day, name, count in counts if name in names]):
        return None
    days = range(min(dated)[0], max(dated)[0] + 1)
    period: Period = next((name for name, span in _SPANS.items() if len(days) <= span), "year")
    starts = list(dict.fromkeys(_start(day, period) for day in days))
    places = {start: place for place, start in enumerate(starts)}
    lines = {name: [0] * len(starts) for name in names}
    for day, name, count in dated:
        lines[name][places[_start(day, period)]] += count
    shown = {name: line for name, line in lines.items() if any(line)}
    return Series(period, starts, shown)


def _start(day: int, period: Period) -> date:
    when = moment(day * DAY).date()
    if period == "week":
        return date.fromordinal(when.toordinal() - when.weekday())
    return when if period == "day" else when.replace(day=1, month=1 if period == "year" else when.month)
