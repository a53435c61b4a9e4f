"""How much evidence each way of searching finds, at the same number of results."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from benchmarks.datasets import Suite
from benchmarks.progress import say
from benchmarks.quality import Answer, score
from benchmarks.report import Cell, table
from benchmarks.systems.fernery import Fernery

SIZES = (10, 20)
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "recall": ("memory_recall", {}),
    **{f"hops {hops}": ("memory_recall", {"hops": hops}) for hops in (1, 2, 3)},
    "gather": ("memory_gather", {}),
}
# LoCoMo's and BEAM's names for questions whose evidence lies in several places.
MULTI_HOP = ("multi-hop", "multi_session_reasoning")


@dataclass(frozen=True)
class Group:
    questions: int
    found: dict[str, dict[int, float]]
    """The percentage of the evidence, by method and number of results."""


def measure_multihop(fernery: Fernery, suites: list[Suite]) -> dict[str, Group]:
    groups = {}
    for suite in suites:
        answers = _ask_every_way(fernery, suite)
        categories = {question.category for question in suite.questions}
        for name, kept in (("multi-hop", categories & {*MULTI_HOP}), ("all", categories)):
            if kept:
                found: dict[str, dict[int, float]] = defaultdict(dict)
                for (method, k), each in answers.items():
                    found[method][k] = score((one for one in each if one[0].category in kept), k)
                count = sum(question.category in kept for question in suite.questions)
                groups[f"{suite.name}, {name}"] = Group(count, dict(found))
    return groups


def multihop_table(groups: dict[str, Group]) -> str:
    rows: list[list[Cell]] = [
        [f"{name} ({group.questions})", str(k), *(group.found[method][k] for method in METHODS)]
        for name, group in groups.items()
        for k in SIZES
    ]
    return table(["Evidence found, %", "k", *METHODS], rows)


def _ask_every_way(fernery: Fernery, suite: Suite) -> dict[tuple[str, int], list[Answer]]:
    answers = defaultdict(list)
    for corpus in suite.corpora:
        say(f"{fernery.name}: {corpus.name}")
        fernery.new_store(corpus.language)
        fernery.load(corpus.items)
        fernery.settle()
        # Hops need the graph, which this finishes.
        fernery.maintain()
        for question in corpus.questions:
            for method, (tool, options) in METHODS.items():
                for k in SIZES:
                    hits = fernery.hits(tool, {"query": question.text, "k": k, **options})
                    answers[method, k].append((question, [hit["external_id"] for hit in hits]))
    return answers
