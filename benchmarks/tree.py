"""The topic tree: what a descent finds, and what building it and opening its map cost.

This runs in one process, on a temporary database with no worker, so that the tree alone is timed.
"""

from dataclasses import astuple, dataclass

from benchmarks import report
from benchmarks.targets import Check, at_least, at_most

BEAM = 16
TOP = 10


@dataclass(frozen=True)
class Descent:
    tree: str
    memories: int
    found: float
    """Of the exact top 10 by cosine, in per cent."""
    read: float
    """Of the memories, in per cent."""


@dataclass(frozen=True)
class Cost:
    memories: int
    topics: int
    build_seconds: float
    root_ms: float
    type_ms: float
    topic_ms: float


def check_tree(descents: list[Descent], costs: list[Cost]) -> list[Check]:
    checks = [at_least(f"Found by descent, {each.tree} (%)", each.found, 90) for each in descents]
    if len(costs) > 1:
        small, large = costs[-2].build_seconds / costs[-2].memories, costs[-1]
        name = f"{large.memories:,} over {costs[-2].memories:,}"
        growth = large.build_seconds / large.memories / small
        checks.append(at_most(f"Build time per memory, {name}", growth, 3))
        name = f"{large.memories:,} over {costs[0].memories:,}"
        checks.append(
            at_most(f"Opening the map, {name}", _opening(large) / _opening(costs[0]), 1.5)
        )
    return checks


def tree_tables(descents: list[Descent], costs: list[Cost], checks: list[Check]) -> str:
    tables = [
        (
            [f"Beam of {BEAM}", "memories", f"% of exact top {TOP}", "% read"],
            [list(astuple(each)) for each in descents],
        ),
        (
            ["Memories", "topics", "build s", "root ms", "type ms", "topic ms"],
            [list(astuple(each)) for each in costs],
        ),
        report.verdicts(checks),
    ]
    return "\n\n".join(report.table(heads, rows) for heads, rows in tables if rows)


def _opening(cost: Cost) -> float:
    return cost.root_ms + cost.type_ms + cost.topic_ms
