"""Recall's explanation, laid out as bars. Positions are percentages of the chart's width."""

from typing import NamedTuple

from memory.ranking.weights import LABELS
from memory.shapes import Stage

# A smaller part would be printed as 0.00.
_VISIBLE_PART = 0.005


class Bar(NamedTuple):
    label: str
    value: float
    start: float
    width: float


def score_bars(parts: dict[str, float]) -> list[Bar]:
    """Largest first. What counted against the memory runs left from the same zero."""
    shown = {name: value for name, value in parts.items() if abs(value) >= _VISIBLE_PART}
    lowest = min([0, *shown.values()])
    span = max([0, *shown.values()]) - lowest
    return [
        Bar(
            LABELS.get(name, name),
            value,
            _percent(min(value, 0) - lowest, span),
            _percent(abs(value), span),
        )
        for name, value in sorted(shown.items(), key=lambda part: -part[1])
    ]


def stage_bars(stages: list[Stage]) -> list[Bar]:
    """A waterfall: each stage starts where the one before it ended."""
    total = sum(stage["ms"] for stage in stages)
    bars, elapsed = [], 0.0
    for stage in stages:
        label = stage["name"].replace("_", " ").capitalize()
        if stage["count"]:
            label += f" · {stage['count']:,}"
        bars.append(Bar(label, stage["ms"], _percent(elapsed, total), _percent(stage["ms"], total)))
        elapsed += stage["ms"]
    return bars


def _percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0
