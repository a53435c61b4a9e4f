"""The recalls that are timed and checked: the same questions, under each of several filters."""

from collections.abc import Callable
from random import Random
from typing import Any

from benchmarks.datasets import Corpus
from benchmarks.workload import SEED

Arguments = dict[str, Any]

TAGS = {"half": 0.5, "twentieth": 0.05, "hundredth": 0.01, "thousandth": 0.001}
"""Each is given to this share of the turns, by lot."""
UNFILTERED = "None"


def plan_calls(corpora: list[Corpus], count: int, threads: list[str]) -> dict[str, list[Arguments]]:
    """By the filter's name. A question's author and month are those of its own conversation."""
    chance = Random(SEED)
    questions = [(each.text, corpus) for corpus in corpora for each in corpus.questions]
    chosen = chance.sample(questions, min(count, len(questions)))
    authors = sorted({item["author"] for corpus in corpora for item in corpus.items})

    def tagged(tag: str) -> Callable[[Corpus], Arguments]:
        return lambda _: {"tags": [tag]}

    def month(corpus: Corpus) -> Arguments:
        named = chance.choice(corpus.items).get("at", "2024-01")[:7]
        return {"since": named, "until": named}

    def stranger(corpus: Corpus) -> Arguments:
        own = {item["author"] for item in corpus.items}
        return {"author": chance.choice([name for name in authors if name not in own] or authors)}

    filters: dict[str, Callable[[Corpus], Arguments]] = {
        UNFILTERED: lambda _: {},
        **{f"A tag on {100 * share:g}%": tagged(tag) for tag, share in TAGS.items()},
        "An author": lambda corpus: {"author": chance.choice(corpus.items)["author"]},
        "A month": month,
        "A thread": lambda _: {"thread": chance.choice(threads)},
        "An author who never speaks of the subject": stranger,
    }
    return {
        name: [{"query": text} | draw(corpus) for text, corpus in chosen]
        for name, draw in filters.items()
    }
