"""What each stage of recall, and each group of its terms, is worth. The floor is off."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from benchmarks import report
from benchmarks.datasets import CONVERSATION_K, Question, Suite
from benchmarks.fit import CANDIDATES
from benchmarks.progress import say
from benchmarks.quality import evidence_found
from benchmarks.systems.fernery import Fernery

STAGES = {
    "keywords": "The keyword list alone",
    "meaning": "The list by meaning alone",
    "shortlist": "Both, with neighbours, authors and dates",
    "hits": "The whole recall",
}
WITHOUT = {
    "neighbouring turns": ("window", "reply", "thread"),
    "authors": ("author", "first_author"),
    "dates": ("near_date", "on_date", "about_date", "tells_time"),
    "a turn's shape": ("asking", "length", "overlong", "novelty", "names", "opening"),
    "the best sentence": ("sentence",),
}
RERANKED = "With `rerank`"
CEILING = f"Anywhere in the {CANDIDATES} candidates"


def measure_ablations(fernery: Fernery, suite: Suite, *, rerank: bool) -> dict[str, float]:
    shares = defaultdict(list)
    for corpus in suite.corpora:
        say(f"{fernery.name}: {corpus.name}")
        fernery.new_store(corpus.language)
        names = fernery.load_named(corpus.items)
        fernery.settle()
        for question in corpus.questions:
            reply = fernery.explained(question.text, CANDIDATES)
            for name, share in _shares(question, reply, names).items():
                shares[name].append(share)
            if rerank:
                asked = {"query": question.text, "k": CONVERSATION_K, "min_relevance": 0}
                hits = fernery.hits("memory_recall", asked | {"rerank": True})
                shares[RERANKED].append(_found(question, [hit["external_id"] for hit in hits]))
    return {name: 100 * fmean(each) for name, each in shares.items()}


def _shares(question: Question, reply: dict[str, Any], names: dict[str, str]) -> dict[str, float]:
    stages = {each["name"]: each["candidates"] for each in reply["explain"]["stages"]}
    shares = {
        label: _found(question, [names[uid] for uid in stages.get(stage, ())])
        for stage, label in STAGES.items()
    }
    for label, terms in WITHOUT.items():
        shares[f"Scored without {label}"] = _found(question, _ranked_without(reply["hits"], terms))
    listed = [hit["external_id"] for hit in reply["hits"]]
    return shares | {CEILING: evidence_found(question, listed, CANDIDATES)}


def _ranked_without(hits: list[dict[str, Any]], terms: tuple[str, ...]) -> list[str]:
    """The other weights are not fitted again."""

    def score(hit: dict[str, Any]) -> float:
        return sum(part for name, part in hit["explain"]["parts"].items() if name not in terms)

    return [hit["external_id"] for hit in sorted(hits, key=score, reverse=True)]


def _found(question: Question, ranked: list[str]) -> float:
    return evidence_found(question, ranked, CONVERSATION_K)


def ablation_table(results: dict[str, dict[str, float]]) -> str:
    rows: list[list[report.Cell]] = [
        [name, *(each[name] for each in results.values())] for name in next(iter(results.values()))
    ]
    return report.table([f"Evidence in the top {CONVERSATION_K}, %", *results], rows)
