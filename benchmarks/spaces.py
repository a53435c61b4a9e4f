"""Recall over many readable spaces, beside recall over one space that holds the same memories."""

from dataclasses import dataclass

from benchmarks import report
from benchmarks.targets import Check, at_most

MOST_TIMES_AS_SLOW = 2
MOST_POINTS_LOST = 1


@dataclass(frozen=True)
class Trial:
    spaces: int
    median_ms: float
    p95_ms: float
    found: float
    """Of LoCoMo's evidence in the top 10, in per cent."""
    refused: float
    """Of its questions, in per cent."""


@dataclass(frozen=True)
class Comparison:
    memories: int
    questions: int
    one: Trial
    many: Trial


def check_spaces(comparisons: list[Comparison]) -> list[Check]:
    checks = []
    for each in comparisons:
        name = f"{each.many.spaces} spaces against one, at {each.memories:,}"
        slower = each.many.median_ms / each.one.median_ms
        checks.append(at_most(f"Times as slow, {name}", slower, MOST_TIMES_AS_SLOW))
        lost = each.one.found - each.many.found
        checks.append(at_most(f"Points of evidence lost, {name}", lost, MOST_POINTS_LOST))
    return checks


def spaces_tables(comparisons: list[Comparison]) -> str:
    heads = ["Memories", "spaces", "median ms", "p95 ms", "evidence found, %", "refused, %"]
    rows: list[list[report.Cell]] = [
        [f"{each.memories:,}", str(t.spaces), t.median_ms, t.p95_ms, t.found, t.refused]
        for each in comparisons
        for t in (each.one, each.many)
    ]
    verdicts = report.table(*report.verdicts(check_spaces(comparisons)))
    return f"{report.table(heads, rows)}\n\n{verdicts}"
