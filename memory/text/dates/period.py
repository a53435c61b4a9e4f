"""Runs of whole days, and the calendar arithmetic on them.

A date that the calendar does not hold raises ValueError or OverflowError, as `date` does.
"""

from datetime import date, timedelta
from typing import NamedTuple

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
SATURDAY = 5


class Period(NamedTuple):
    """The days from `start` up to, but not including, `end`."""

    start: date
    end: date

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end


def days_from(start: date, count: int = 1, *, offset: int = 0) -> Period:
    return Period(start + timedelta(offset), start + timedelta(offset + count))


def months_from(year: int, month: int, count: int = 1) -> Period:
    """`month` may run outside 1 to 12, into the years on either side."""
    first, last = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count))
    return Period(date(first[0], first[1] + 1, 1), date(last[0], last[1] + 1, 1))


def shifted(unit: str, day: date, steps: int) -> Period:
    """The calendar unit `steps` on from the one that holds `day`. Weeks start on Monday."""
    if unit == "day":
        return days_from(day, offset=steps)
    if unit == "week":
        return days_from(day, 7, offset=7 * steps - day.weekday())
    if unit == "weekend":
        return days_from(day, 2, offset=7 * steps - day.weekday() + SATURDAY)
    size = _MONTHS_IN[unit]
    index = (day.year * 12 + day.month - 1) // size + steps
    return months_from(0, index * size + 1, size)


def weekday_before(day: date, weekday: int) -> date:
    return day - timedelta((day.weekday() - weekday - 1) % 7 + 1)


def weekday_from(day: date, weekday: int) -> date:
    return day + timedelta((weekday - day.weekday()) % 7)


def part_of(period: Period, index: int, parts: int) -> Period:
    """One of so many equal parts: in whole months for a season or longer, else in days."""
    start = period.start
    months = round(period.days / 30.44)
    if months >= parts and months % parts == 0 and start.day == 1:
        return months_from(start.year, start.month + index * months // parts, months // parts)
    first, last = (period.days * step // parts for step in (index, index + 1))
    return days_from(start, max(1, last - first), offset=first)


def spanning(*periods: Period) -> Period:
    return Period(min(period.start for period in periods), max(period.end for period in periods))
