"""Invented turns, with index rows put together from those of their sentences.

Embedding a million texts would take hours. So each distinct sentence is embedded once: a turn's
vector is the sum of its parts' token vectors, and its words and terms are theirs.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

import numpy as np

from benchmarks.datasets import Corpus
from benchmarks.progress import say
from benchmarks.scale.calls import TAGS
from benchmarks.workload import TURNS_IN_THREAD, material_of
from memory.embedding.base import Embedder
from memory.ranking.vectors import label_of, word_signs, word_vectors
from memory.text.dates import has_time_expression
from memory.text.sentences import asking_share
from memory.text.terms import count_terms
from memory.text.words import count_words, read_words

SENTENCES_IN_TURN = (2, 4)
_EMBEDDED_AT_ONCE = 512


@dataclass(frozen=True, slots=True)
class Part:
    """A sentence, or an author's name before a colon."""

    text: str
    vector: np.ndarray
    signs: bytes
    terms: Counter[int]
    words: int
    asking: float
    tells_time: bool


@dataclass(frozen=True, slots=True)
class Turn:
    author: str
    heading: Part
    sentences: list[Part]
    thread: str
    position: int
    at: datetime
    tags: list[str]

    @property
    def parts(self) -> list[Part]:
        return [self.heading, *self.sentences]


class Inventor:
    def __init__(self, corpora: list[Corpus], embedder: Embedder) -> None:
        self._materials = [material_of(corpus) for corpus in corpora]
        texts = {text for each in self._materials for text in each.sentences}
        texts |= {f"{author}:" for each in self._materials for author in each.authors}
        say(f"Embedding {len(texts):,} sentences.")
        self._parts = {part.text: part for part in _parts(sorted(texts, key=len), embedder)}
        self.label = label_of(embedder, embedder.embed(["ready"])[0])

    def turns(self, seed: int) -> Iterator[Turn]:
        """Endless. A thread recombines one conversation's sentences, people and days."""
        chance, sizes = Random(seed), [material.turns for material in self._materials]
        while True:
            [material] = chance.choices(self._materials, sizes)
            first, last = material.times[0], material.times[-1]
            start = first + (last - first) * chance.random()
            thread = f"thread-{chance.getrandbits(48):x}"
            for position in range(chance.randint(*TURNS_IN_THREAD)):
                author = material.authors[position % len(material.authors)]
                texts = chance.choices(material.sentences, k=chance.randint(*SENTENCES_IN_TURN))
                yield Turn(
                    author,
                    self._parts[f"{author}:"],
                    [self._parts[text] for text in texts],
                    thread,
                    position,
                    start + timedelta(minutes=position),
                    [tag for tag, share in TAGS.items() if chance.random() < share],
                )


def _parts(texts: list[str], embedder: Embedder) -> Iterator[Part]:
    for first in range(0, len(texts), _EMBEDDED_AT_ONCE):
        batch = texts[first : first + _EMBEDDED_AT_ONCE]
        for text, embedding in zip(batch, embedder.embed(batch), strict=True):
            reading, tokens = read_words(text), embedding.tokens
            yield Part(
                text,
                embedding.vector if tokens is None else tokens.sum(axis=0),
                word_signs(word_vectors(embedding, reading.words)),
                count_terms(reading),
                count_words(text),
                asking_share(text),
                has_time_expression(text),
            )
