"""Putting any embedder's similarities on one scale, by trying it on a few fixed pairs."""

from typing import NamedTuple

import numpy as np

from memory.embedding.base import Embedder
from memory.ranking.vectors import word_signs, word_vectors
from memory.ranking.wordmatch import best_cosines
from memory.text.words import read_words

# Each question is answered by its own text, and has nothing to do with the others.
_PAIRS = (
    ("When is the boiler serviced?", "The engineer comes to check the boiler every October."),
    ("Which database does the shop use?", "Orders for the web shop are kept in Postgres."),
    ("What can't my nephew eat?", "My nephew is allergic to walnuts and sesame."),
    (
        "Where did we park at the airport?",
        "We left the car on level three of the long-stay garage.",
    ),
    ("How are releases numbered?", "Every release takes the year and month as its version number."),
    ("Who teaches the choir?", "A retired opera singer leads our choir rehearsals."),
    ("Why did the tomatoes die?", "A late frost killed the tomato seedlings in the greenhouse."),
    ("How much is the rent?", "The landlord raised the rent on the flat to 940 a month."),
    ("What did the doctor advise?", "The doctor told me to rest my knee and swim instead of run."),
    (
        "Which river floods the valley?",
        "Each spring the river Arn floods the fields of the valley.",
    ),
    ("What is the novel about?", "The book follows two sisters through a civil war."),
    ("When are invoices sent?", "Customers are billed on the first working day of the month."),
)
# An embedder that tells the pairs apart by less than this has no scale worth reading.
_LEAST_GAP = 0.02


class Band(NamedTuple):
    """A similarity's usual value between unrelated texts, and between a question and its answer."""

    unrelated: float
    related: float

    @property
    def is_measured(self) -> bool:
        return self.related - self.unrelated >= _LEAST_GAP

    def place(self, values: np.ndarray) -> np.ndarray:
        """0 for what is usual between unrelated texts, and 1 for a usual answer."""
        related = self.related if self.is_measured else (self.unrelated + 1) / 2
        return (values - self.unrelated) / max(related - self.unrelated, _LEAST_GAP)


class Scale(NamedTuple):
    text: Band
    words: Band | None


def calibrate(embedder: Embedder) -> Scale:
    questions, answers = zip(*_PAIRS, strict=True)
    asked, told = embedder.embed(questions, query=True), embedder.embed(answers)
    text = _band(np.array([each.vector for each in asked]) @ np.array([e.vector for e in told]).T)
    signs = [
        word_signs(word_vectors(each, read_words(answer).words))
        for each, answer in zip(told, answers, strict=True)
    ]
    rows = []
    for embedding, question in zip(asked, questions, strict=True):
        if (pooled := word_vectors(embedding, read_words(question).words)) is None:
            return Scale(text, None)
        unit = pooled.vectors / (np.linalg.norm(pooled.vectors, axis=1, keepdims=True) + 1e-9)
        rows.append(best_cosines(unit, signs).mean(axis=1))
    return Scale(text, _band(np.array(rows)))


def _band(similarities: np.ndarray) -> Band:
    own = np.eye(len(similarities), dtype=bool)
    return Band(float(similarities[~own].mean()), float(similarities[own].mean()))
