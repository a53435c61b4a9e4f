"""Times single recalls and adds in stores of several sizes, and checks the project's targets.

A machine's speed drifts. So every store is filled first, and the stores then take short turns, one
at a time: a slow minute falls on all of them alike and leaves the ratios true.
"""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import psutil

from benchmarks.datasets import Item
from benchmarks.progress import say
from benchmarks.systems.base import TimedSystem
from benchmarks.targets import Check, at_least, at_most
from benchmarks.workload import SEED, Round, Stage

K = 10
LOADED_BETWEEN_REPORTS = 2_500
Operation = Literal["recall", "add", "add_fact"]

TIMES_AS_FAST_AS_PEER: dict[Operation, float] = {"recall": 4, "add": 2, "add_fact": 2}
# Operation, the smaller size, the larger size, and how many times slower the larger may be.
GROWTH_LIMITS: tuple[tuple[Operation, int, int, float], ...] = (
    ("recall", 600, 6_000, 1.5),
    ("add", 600, 6_000, 1.3),
    ("add_fact", 600, 6_000, 1.3),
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
    """Of a message in a thread."""
    add_fact: Timing
    empty_recalls: int
    """A refusal may be cheaper than an answer, so the report counts them."""
    duplicate_facts: int
    """So may a duplicate be cheaper than a new memory."""
    loaded_per_second: float
    settle_seconds: float
    resident_mb: float | None
    """Of the one process that serves all of the system's sizes."""
    load_average: float


@dataclass
class _Store:
    system: TimedSystem
    number: int
    stage: Stage
    load_seconds: float
    settle_seconds: float
    seconds: dict[Operation, list[float]] = field(default_factory=lambda: defaultdict(list))
    fact_ids: list[str] = field(default_factory=list)
    empty_recalls: int = 0
    duplicate_facts: int = 0
    resident_bytes: int = 0

    def time_recalls(self, turn: Round) -> None:
        found = [self.system.search(query, K) for query in turn.queries][turn.unrecorded :]
        self.seconds["recall"] += [each.seconds for each in found]
        self.empty_recalls += sum(not each.external_ids for each in found)

    def time_adds(self, turn: Round) -> None:
        """Messages go again at once, to keep the size. Facts stay, for later ones to meet."""
        messages = [self.system.add(item) for item in turn.messages]
        facts = [self.system.add(item) for item in turn.facts]
        self.seconds["add"] += [added.seconds for added in messages[turn.unrecorded :]]
        self.seconds["add_fact"] += [added.seconds for added in facts[turn.unrecorded :]]
        self.duplicate_facts += sum(not added.created for added in facts[turn.unrecorded :])
        self.fact_ids += [added.id for added in facts if added.created]
        self.remove([added.id for added in messages if added.created])

    def remove(self, ids: list[str]) -> None:
        if ids:
            self.system.delete(ids)
        # Background work must not run into another store's turn.
        self.system.settle()

    def result(self) -> SizeResult:
        return SizeResult(
            recall=Timing.of(self.seconds["recall"]),
            add=Timing.of(self.seconds["add"]),
            add_fact=Timing.of(self.seconds["add_fact"]),
            empty_recalls=self.empty_recalls,
            duplicate_facts=self.duplicate_facts,
            loaded_per_second=self.stage.size / self.load_seconds,
            settle_seconds=self.settle_seconds,
            resident_mb=self.resident_bytes / 1e6 or None,
            load_average=psutil.getloadavg()[0],
        )


def measure_speed(plans: list[tuple[TimedSystem, list[Stage]]]) -> dict[str, dict[int, SizeResult]]:
    """The systems must be new, with no store yet."""
    stores = [
        _fill(system, number, stage)
        for system, stages in plans
        for number, stage in enumerate(stages)
    ]
    for store, turn in _turns(stores, "recalls"):
        store.time_recalls(turn)
    for store, turn in _turns(stores, "adds"):
        store.time_adds(turn)
    results: dict[str, dict[int, SizeResult]] = {}
    for store in stores:
        results.setdefault(store.system.name, {})[store.stage.size] = store.result()
        store.system.use_store(store.number)
        store.remove(store.fact_ids)
    return results


def _fill(system: TimedSystem, number: int, stage: Stage) -> _Store:
    say(f"{system.name}: filling a store of {stage.size:,}")
    system.new_store("en")
    started = time.perf_counter()
    _load(system, stage.memories)
    loaded = time.perf_counter()
    system.settle()
    return _Store(system, number, stage, loaded - started, time.perf_counter() - loaded)


def _load(system: TimedSystem, items: list[Item]) -> None:
    started = time.perf_counter()
    for start in range(0, len(items), LOADED_BETWEEN_REPORTS):
        done = min(start + LOADED_BETWEEN_REPORTS, len(items))
        system.load(items[start:done])
        rate = done / (time.perf_counter() - started)
        say(f"{system.name}: {done:,} of {len(items):,} loaded, {rate:,.0f} a second")


def _turns(stores: list[_Store], what: str) -> Iterator[tuple[_Store, Round]]:
    """Each round has a new order, so that no store always follows the same other."""
    chance = random.Random(SEED)
    rounds = list(zip(*(store.stage.rounds for store in stores), strict=True))
    for number, turns in enumerate(rounds, start=1):
        say(f"Timing {what}: round {number} of {len(rounds)}")
        for store, turn in chance.sample(list(zip(stores, turns, strict=True)), len(stores)):
            store.system.use_store(store.number)
            yield store, turn
            store.resident_bytes = max(store.resident_bytes, store.system.resident_bytes() or 0)


def check_targets(results: dict[str, dict[int, SizeResult]]) -> list[Check]:
    """Every target that the measured systems and sizes can decide, on medians."""
    ours, checks = results.get("fernery", {}), []
    for peer in (name for name in results if name != "fernery"):
        for operation, target in TIMES_AS_FAST_AS_PEER.items():
            for size in sorted(ours.keys() & results[peer].keys()):
                ratio = _median(results[peer][size], operation) / _median(ours[size], operation)
                name = f"{operation} at {size:,}: times as fast as {peer}"
                checks.append(at_least(name, ratio, target))
    for operation, small, large, target in GROWTH_LIMITS:
        if small in ours and large in ours:
            ratio = _median(ours[large], operation) / _median(ours[small], operation)
            checks.append(at_most(f"{operation}: cost at {large:,} over {small:,}", ratio, target))
    if peak := max((result.resident_mb or 0 for result in ours.values()), default=0):
        checks.append(at_most("web process, MB", peak, WEB_PROCESS_MB))
    return checks


def _median(result: SizeResult, operation: Operation) -> float:
    timing: Timing = getattr(result, operation)
    return timing.median_ms
