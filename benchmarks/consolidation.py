"""What consolidation costs recall. A derived memory among the hits counts as a miss."""

import time
from collections import Counter
from dataclasses import dataclass

from benchmarks.datasets import Corpus, Suite
from benchmarks.progress import say
from benchmarks.quality import Answer, score
from benchmarks.report import Cell, table, verdicts
from benchmarks.systems.fernery import Fernery
from benchmarks.targets import Check, at_most

MOST_POINTS = 0.5


@dataclass(frozen=True)
class Cost:
    before: float
    after: float
    made: dict[str, int]
    seconds: float
    """Of the first runs, with the organising that they waited for."""
    second_run_changes: int


def measure_cost(fernery: Fernery, suite: Suite) -> Cost:
    """Each side has a store of its own, since a recall counts as use and moves later ones."""
    before, after, made, seconds, again = [], [], Counter[str](), 0.0, 0
    for corpus in suite.corpora:
        say(f"{fernery.name}: {corpus.name}")
        _fill(fernery, corpus)
        before += _ask(fernery, corpus, suite.k)
        _fill(fernery, corpus)
        started = time.perf_counter()
        made.update(fernery.maintain()["made"])
        seconds += time.perf_counter() - started
        again += len(fernery.maintain()["changes"])
        after += _ask(fernery, corpus, suite.k)
    return Cost(score(before, suite.k), score(after, suite.k), dict(made), seconds, again)


def check_costs(costs: dict[str, Cost]) -> list[Check]:
    return [
        check
        for name, cost in costs.items()
        for check in (
            at_most(f"{name}: points of recall lost", cost.before - cost.after, MOST_POINTS),
            at_most(f"{name}: changes by a second run", cost.second_run_changes, 0),
        )
    ]


def cost_tables(costs: dict[str, Cost]) -> str:
    rows: list[list[Cell]] = [
        [name, cost.before, cost.after, cost.seconds, _listed(cost.made)]
        for name, cost in costs.items()
    ]
    heads = ["Suite", "Recall@10 before", "After", "Seconds", "Made"]
    return f"{table(heads, rows)}\n\n{table(*verdicts(check_costs(costs)))}"


def _fill(fernery: Fernery, corpus: Corpus) -> None:
    fernery.new_store(corpus.language)
    fernery.load(corpus.items)
    fernery.settle()


def _ask(fernery: Fernery, corpus: Corpus, k: int) -> list[Answer]:
    return [(each, fernery.search(each.text, k).external_ids) for each in corpus.questions]


def _listed(made: dict[str, int]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in sorted(made.items()))
