"""Times recalls on two servers in turn: one with a single small account, and a crowded one."""

import time
from collections import defaultdict
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from benchmarks import report
from benchmarks.datasets import Corpus
from benchmarks.progress import say
from benchmarks.scale.calls import UNFILTERED, Arguments, plan_calls
from benchmarks.server import django_on, served
from benchmarks.systems.fernery import Fernery
from benchmarks.targets import Check, at_least, at_most

if TYPE_CHECKING:
    from benchmarks.scale.tenants import Tenants

ALONE, CROWDED = "1,000, alone", "1,000, among the tenants"
_CALLS_A_TURN = 10
# Or the web process would be timed while the workers start.
_START_SECONDS = 10


@dataclass(frozen=True)
class Filtered:
    median_ms: float
    nearest: float
    hits: float


@dataclass(frozen=True)
class Scale:
    tenants: int
    size_ms: dict[str, float]
    """The median without a filter, by the account's size."""
    filters: dict[str, Filtered]
    """In the largest account."""
    tuning_seconds: float
    bytes_a_memory: float


def measure_scale(
    folder: Path, corpora: list[Corpus], *, sizes: list[int], tenants: int, timed: int, checked: int
) -> Scale:
    for each in (folder, folder / "alone", folder / "crowded"):
        each.mkdir(exist_ok=True)
        each.chmod(0o711)
    with django_on(folder / "crowded"):
        from benchmarks.scale import exactness
        from benchmarks.scale.tenants import bytes_a_memory, load_tenants, space_of, threads_of

        loaded = load_tenants(folder, corpora, sizes, tenants)
        largest = space_of(list(loaded.sized.values())[-1])
        plan = plan_calls(corpora, timed, threads_of(largest))
        times = _time(folder, loaded, plan)
        reference, filters = exactness.Reference(largest), {}
        for name, calls in plan.items():
            say(f"Comparing with an exhaustive search. Filter: {name}")
            filters[name] = Filtered(times.pop(name), *reference.found(calls[:checked]))
        count = 1 + len(loaded.sized) + len(loaded.neighbours)
        return Scale(count, times, filters, loaded.tuning_seconds, bytes_a_memory())


def _time(folder: Path, tenants: "Tenants", plan: dict[str, list[Arguments]]) -> dict[str, float]:
    with ExitStack() as running:
        alone, crowded = (
            running.enter_context(closing(Fernery(running.enter_context(served(folder / name)))))
            for name in ("alone", "crowded")
        )
        plain, largest = plan[UNFILTERED], list(tenants.sized.values())[-1]
        trials = {ALONE: (alone, tenants.alone, plain), CROWDED: (crowded, tenants.small, plain)}
        trials |= {f"{int(size):,}": (crowded, key, plain) for size, key in tenants.sized.items()}
        trials |= {name: (crowded, largest, calls) for name, calls in plan.items()}
        del trials[UNFILTERED]
        time.sleep(_START_SECONDS)
        say("Every tenant recalls once.")
        for key, call in zip(tenants.neighbours, cycle(plain)):
            crowded.timed_recall(key, call)
        seconds = defaultdict[str, list[float]](list)
        for first in range(0, len(plain), _CALLS_A_TURN):
            say(f"Timing recalls {first + 1} and on, of {len(plain)}")
            for name, (system, key, calls) in trials.items():
                system.timed_recall(key, calls[first - 1] | {"query": "A question to warm up"})
                turn = calls[first : first + _CALLS_A_TURN]
                seconds[name] += [system.timed_recall(key, call) for call in turn]
    medians = {name: 1000 * median(each) for name, each in seconds.items()}
    return medians | {UNFILTERED: medians[f"{int(list(tenants.sized)[-1]):,}"]}


def check_scale(scale: Scale) -> list[Check]:
    alone = scale.size_ms[ALONE]
    checks = [at_most(f"Cost among {scale.tenants:,} tenants", scale.size_ms[CROWDED] / alone, 1.5)]
    for name, each in scale.filters.items():
        checks.append(at_most(f"Cost over 1,000. Filter: {name}", each.median_ms / alone, 5))
        checks.append(at_least(f"Nearest ten found, %. Filter: {name}", each.nearest, 95))
        checks.append(at_least(f"Exhaustive hits found, %. Filter: {name}", each.hits, 95))
    return checks


def scale_tables(scale: Scale) -> str:
    alone = scale.size_ms[ALONE]
    sizes: list[list[report.Cell]] = [
        [name, ms, f"{ms / alone:.2f}"] for name, ms in scale.size_ms.items()
    ]
    filters: list[list[report.Cell]] = [
        [name, each.median_ms, each.median_ms / alone, each.nearest, each.hits]
        for name, each in scale.filters.items()
    ]
    costs: list[list[report.Cell]] = [
        ["Tuning the largest, s", scale.tuning_seconds],
        ["Database for each memory, KB", scale.bytes_a_memory / 1000],
    ]
    return report.tables(
        (["Memories", "median, ms", "over 1,000"], sizes),
        (["Filter", "median, ms", "over 1,000", "nearest ten, %", "exhaustive hits, %"], filters),
        (["Cost", ""], costs),
        report.verdicts(check_scale(scale)),
    )
