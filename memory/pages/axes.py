"""Intervals laid out on an axis of time. Positions are percentages of the axis's width."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import dateformat

MOST_TICKS = 4
# Room after the last moment, into which an interval with no end runs.
_OPEN_END = 10.0
# An instant, or a short interval among long ones, must still be seen.
_NARROWEST = 1.5
# A label that began further right would be cut off.
_LAST_LABEL = 86.0
_SHORTEST_AXIS = timedelta(seconds=1)

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_MONTH = 2_629_746
_STEPS = [
    *((seconds, "H:i:s") for seconds in (1, 2, 5, 15, 30)),
    *((minutes * _MINUTE, "H:i") for minutes in (1, 2, 5, 15, 30, 60, 120, 180, 360, 720)),
    *((days * _DAY, "j M") for days in (1, 2, 4, 7, 14)),
    *((months * _MONTH, "M Y") for months in (1, 2, 3, 6)),
    *((12 * _MONTH * first * 10**power, "Y") for power in range(4) for first in (1, 2, 5)),
]

Interval = tuple[datetime, datetime | None]


class Span(NamedTuple):
    start: float
    width: float


class Tick(NamedTuple):
    at: float
    label: str


class Axis(NamedTuple):
    spans: list[Span]
    ticks: list[Tick]
    now: float


def lay_out(intervals: Sequence[Interval], now: datetime) -> Axis:
    """One axis that takes in every interval, and the present."""
    moments = [now, *(moment for interval in intervals for moment in interval if moment)]
    first, last = min(moments), max(moments)
    length = max(last - first, _SHORTEST_AXIS)

    def place(moment: datetime) -> float:
        return round((moment - first) / length * (100 - _OPEN_END), 2)

    spans = [
        Span(place(start), max(round((place(end) if end else 100) - place(start), 2), _NARROWEST))
        for start, end in intervals
    ]
    ticks = [Tick(place(moment), label) for moment, label in _round_moments(first, last)]
    return Axis(spans, [tick for tick in ticks if tick.at <= _LAST_LABEL], place(now))


def _round_moments(first: datetime, last: datetime) -> Iterator[tuple[datetime, str]]:
    first, last = first.astimezone(UTC), last.astimezone(UTC)
    length = (last - first).total_seconds()
    step, pattern = next(each for each in _STEPS if length < each[0] * MOST_TICKS)
    if step < _MONTH:
        seconds = range(int(first.timestamp()) // step * step, int(last.timestamp()) + 1, step)
        epoch = datetime(1970, 1, 1, tzinfo=UTC)
        moments = [epoch + timedelta(seconds=n) for n in seconds if n >= first.timestamp()]
    else:
        months = range(first.year * 12, last.year * 12 + 12)
        moments = [
            datetime(n // 12, n % 12 + 1, 1, tzinfo=UTC)
            for n in months
            if n % (step // _MONTH) == 0
        ]
    for moment in moments:
        if first <= moment <= last:
            yield moment, dateformat.format(moment, pattern)
