"""The keyword baseline: bm25s with stems and stop words."""

import re
import time
from collections.abc import Callable
from importlib.metadata import version

import bm25s
import Stemmer

from benchmarks.datasets import Item
from benchmarks.systems.base import Found, attributed

UNSPACED_LANGUAGES = {"zh", "th"}
# The default English list keeps "what" and "did", which match every question in a conversation.
_STOP_LISTS = {"en": "en_plus"}
_RUNS = re.compile(r"([\u0e00-\u0e7f\u3400-\u9fff]+)|([a-z0-9]+)")


def character_pairs(text: str) -> list[str]:
    """Overlapping pairs for Chinese and Thai; Latin words and numbers stay whole."""
    terms = []
    for run, word in _RUNS.findall(text.lower()):
        terms += [word] if word else [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return terms


def tokenizer(language: str) -> Callable[[str], list[str]]:
    if language in UNSPACED_LANGUAGES:
        return character_pairs
    try:
        stemmer = Stemmer.Stemmer(language)
    except KeyError:
        stemmer = None
    try:
        stopwords = bm25s.tokenization.Tokenizer(
            stopwords=_STOP_LISTS.get(language, language)
        ).stopwords
    except ValueError:
        stopwords = []
    return lambda text: bm25s.tokenize(
        text, stopwords=stopwords, stemmer=stemmer, return_ids=False, show_progress=False
    )[0]


class Bm25:
    name = "bm25s"
    description = (
        f"bm25s {version('bm25s')} with default parameters; stems and stop words in the language "
        "of the memories (its longer English list), or character pairs for Chinese and Thai"
    )

    def new_store(self, language: str) -> None:
        self._terms = tokenizer(language)
        self._items: list[Item] = []

    def load(self, items: list[Item]) -> None:
        self._items += items
        self._index = bm25s.BM25()
        documents = [self._terms(attributed(item)) for item in self._items]
        self._index.index(documents, show_progress=False)

    def settle(self) -> None:
        """The index is whole once it is loaded."""

    def search(self, query: str, k: int) -> Found:
        started, ids = time.perf_counter(), []
        if terms := self._terms(query):
            scores = self._index.get_scores(terms)
            best = (-scores).argsort(kind="stable")[:k]
            ids = [self._items[row]["external_id"] for row in best if scores[row] > 0]
        return Found(ids, time.perf_counter() - started)
