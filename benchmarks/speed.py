"""Times single adds and recalls as one store grows, and checks the project's targets."""

import time
from dataclasses import dataclass
from typing import Literal

import numpy as np
import psutil

from benchmarks.progress import say
from benchmarks.systems.base import TimedSystem
from benchmarks.workload import WARM_UP, Stage

K = 10
Operation = Literal["recall", "add"]

TIMES_AS_FAST_AS_PEER: dict[Operation, float] = {"recall": 3, "add": 2}
# Operation, the smaller size, the larger size, and how many times slower the larger may be.
GROWTH_LIMITS: tuple[tuple[Operation, int, int, float], ...] = (
    ("recall", 600, 6_000, 1.5),
    ("add", 600, 6_000, 1.3),
    ("recall", 1_000, 100_000, 3),
)
WEB_PROCESS_MB = 700


@dataclass(frozen=True)
class Timing:
    median_ms: float
    p95_ms: float
    min_ms: float

    @classmethod
    def of(cls, seconds: list[float]) -> "Timing":
        return cls(*(1000 * float(value) for value in np.percentile(seconds, [50, 95, 0])))


@dataclass(frozen=True)
class SizeResult:
    recall: Timing
    add: Timing
    empty_recalls: int
    """A refusal may be cheaper than an answer, so the report counts them."""
    loaded_per_second: float
    settle_seconds: float
    resident_mb: float | None
    load_average: float


@dataclass(frozen=True)
class Check:
    name: str
    value: float
    bound: Literal["at least", "at most"]
    target: float
    holds: bool


def measure_speed(system: TimedSystem, stages: list[Stage]) -> dict[int, SizeResult]:
    system.new_store("en")
    return {stage.size: _measure_stage(system, stage) for stage in stages}


def _measure_stage(system: TimedSystem, stage: Stage) -> SizeResult:
    say(f"{system.name}: growing to {stage.size:,} memories")
    started = time.perf_counter()
    system.load(stage.growth)
    loaded = time.perf_counter()
    system.settle()
    settled = time.perf_counter()
    recalls = [system.search(query, K) for query in stage.queries][WARM_UP:]
    adds = [system.add(item) for item in stage.adds]
    resident = system.resident_bytes()
    system.delete([added.id for added in adds])
    return SizeResult(
        recall=Timing.of([found.seconds for found in recalls]),
        add=Timing.of([added.seconds for added in adds[WARM_UP:]]),
        empty_recalls=sum(not found.external_ids for found in recalls),
        loaded_per_second=len(stage.growth) / (loaded - started),
        settle_seconds=settled - loaded,
        resident_mb=resident / 1e6 if resident else None,
        load_average=psutil.getloadavg()[0],
    )


def check_targets(results: dict[str, dict[int, SizeResult]]) -> list[Check]:
    """Every target that the measured systems and sizes can decide, on medians."""
    ours, checks = results.get("fernery", {}), []
    for peer in (name for name in results if name != "fernery"):
        for operation, target in TIMES_AS_FAST_AS_PEER.items():
            for size in sorted(ours.keys() & results[peer].keys()):
                ratio = _median(results[peer][size], operation) / _median(ours[size], operation)
                name = f"{operation} at {size:,}: times as fast as {peer}"
                checks.append(Check(name, ratio, "at least", target, ratio >= target))
    for operation, small, large, target in GROWTH_LIMITS:
        if small in ours and large in ours:
            ratio = _median(ours[large], operation) / _median(ours[small], operation)
            name = f"{operation}: cost at {large:,} over {small:,}"
            checks.append(Check(name, ratio, "at most", target, ratio <= target))
    if peak := max((result.resident_mb or 0 for result in ours.values()), default=0):
        holds = peak <= WEB_PROCESS_MB
        checks.append(Check("web process, MB", peak, "at most", WEB_PROCESS_MB, holds))
    return checks


def _median(result: SizeResult, operation: Operation) -> float:
    return (result.recall if operation == "recall" else result.add).median_ms
