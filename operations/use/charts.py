"""The geometry of a chart of stacked bars, one a day, in a box 100 wide and 100 high."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

COLOURS = 5
"""Beyond this many series, the smallest are drawn as one."""
_BAR_SHARE = 0.72
_STEPS = (1, 2, 4, 6, 8, 10)
"""Tops of the scale whose halves are round numbers too."""


class Line(NamedTuple):
    name: str
    colour: int
    values: list[int]


class Piece(NamedTuple):
    colour: int
    y: str
    height: str


class Bar(NamedTuple):
    day: date
    x: str
    width: str
    pieces: list[Piece]
    cells: list[str]
    total: str


def as_count(amount: float) -> str:
    return f"{amount:,.0f}"


def as_bytes(amount: float) -> str:
    """In powers of 1,000, so that a round scale has round labels."""
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if amount >= size * 0.9995:
            return f"{amount / size:.3g} {unit}"
    return f"{amount:.0f} B"


def round_up(most: int) -> int:
    if most <= 2:
        return 2
    power = 10 ** math.floor(math.log10(most))
    return next(step * power for step in _STEPS if step * power >= most)


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    days: list[date]
    lines: list[Line]
    """Each has a column in the table, even if the picture draws it among the others."""
    is_level: bool = False
    """A level is told by its last day; a flow by its sum."""
    write: Callable[[float], str] = as_count
    note: str = ""
    empty: str = ""

    @property
    def totals(self) -> list[int]:
        return [sum(line.values[place] for line in self.lines) for place in range(len(self.days))]

    @property
    def figure(self) -> str:
        return self._figure(self.totals)

    @property
    def ticks(self) -> list[str]:
        top = round_up(max(self.totals))
        return [self.write(top), self.write(top / 2), "0"]

    @property
    def marked_days(self) -> list[date]:
        return [self.days[0], self.days[len(self.days) // 2], self.days[-1]]

    @property
    def peak(self) -> tuple[str, date]:
        most, day = max(zip(self.totals, self.days, strict=True))
        return self.write(most), day

    @property
    def legend(self) -> list[tuple[Line, str]]:
        return [(line, self._figure(line.values)) for line in self._drawn()]

    def bars(self) -> list[Bar]:
        totals, drawn = self.totals, self._drawn()
        top, slot = round_up(max(totals)), 100 / len(self.days)
        return [
            Bar(
                day=day,
                x=f"{slot * (place + (1 - _BAR_SHARE) / 2):.2f}",
                width=f"{slot * _BAR_SHARE:.2f}",
                pieces=list(_stack(drawn, place, top)),
                cells=[self.write(line.values[place]) for line in self.lines],
                total=self.write(totals[place]),
            )
            for place, day in enumerate(self.days)
        ]

    def _figure(self, values: list[int]) -> str:
        return self.write(values[-1] if self.is_level else sum(values))

    def _drawn(self) -> list[Line]:
        own = [line for line in self.lines if line.colour < COLOURS]
        rest = [line for line in self.lines if line.colour == COLOURS]
        if len(rest) < 2:
            return own + rest
        sums = [sum(day) for day in zip(*(line.values for line in rest), strict=True)]
        return [*own, Line(f"{len(rest)} others", COLOURS, sums)]


def _stack(lines: list[Line], place: int, top: int) -> Iterator[Piece]:
    y = 100.0
    for line in lines:
        if height := 100 * line.values[place] / top:
            y -= height
            yield Piece(line.colour, f"{max(y, 0):.2f}", f"{height:.2f}")


def colours_for(*charts: Mapping[int, list[int]]) -> dict[int, int]:
    """One colour for a key or agent in all the charts, given to those that show most in them."""
    weights: dict[int, float] = {}
    for series in charts:
        whole = sum(map(sum, series.values()))
        for who, values in series.items():
            if any(values):
                weights[who] = weights.get(who, 0) + sum(values) / whole
    ranked = sorted(weights, key=lambda who: (-weights[who], who))
    return {who: min(place, COLOURS) for place, who in enumerate(ranked)}
