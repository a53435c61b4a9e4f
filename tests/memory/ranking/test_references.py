"""The array code against plain implementations of the same thing."""

import random

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.index.layout import THREAD_SLOTS
from memory.ranking.keywords import KeywordStats, Postings
from memory.ranking.threads import NO_SLOT, best_three_of_thread, neighbours
from memory.ranking.wordmatch import best_cosines
from memory.text import terms
from memory.text.words import read_words

SLOTS = st.lists(
    st.builds(
        lambda thread, place: thread * THREAD_SLOTS + place, st.integers(-2, 2), st.integers(0, 6)
    ),
    unique=True,
).map(lambda slots: np.array([*slots, NO_SLOT, NO_SLOT]))


def test_bm25_agrees_with_bm25s(monkeypatch):
    chance = random.Random(1)
    corpus = [
        [f"w{int(chance.expovariate(0.1))}" for _ in range(chance.randint(3, 60))]
        for _ in range(80)
    ]
    query = ["w1", "w12", "w30"]
    reference = bm25s.BM25(k1=terms.K1, b=terms.B, method="lucene")
    reference.index(corpus, show_progress=False)
    monkeypatch.setattr(terms, "TYPICAL_TERMS", np.mean([len(each) for each in corpus]))

    weighed = [terms.weigh_terms(read_words(" ".join(each))) for each in corpus]
    keywords = list(terms.keywords(read_words(" ".join(query)).words))
    dtype = [("passage", "i8"), ("weight", "i2")]
    postings = [
        (term, np.array([(n, each[term]) for n, each in enumerate(weighed) if term in each], dtype))
        for keyword in keywords
        for term in keyword.terms
    ]
    stats = KeywordStats(keywords, {term: len(rows) for term, rows in postings}, len(corpus))
    lists = [Postings(term, rows["passage"], rows["weight"]) for term, rows in postings]
    ranked = stats.rank(lists, cut=False)

    expected = reference.get_scores(query) * (terms.K1 + 1)
    assert ranked.scores == pytest.approx(expected[ranked.passages], rel=0.002)
    assert len(ranked.passages) == np.count_nonzero(expected)


@pytest.mark.parametrize("dimensions", [384, 100])
def test_word_cosines_agree_with_floats(dimensions):
    chance = np.random.default_rng(1)
    asked = chance.normal(size=(5, dimensions)).astype(np.float32)
    asked /= np.linalg.norm(asked, axis=1, keepdims=True)
    passages = [chance.normal(size=(size, dimensions)) for size in (3, 0, 300, 1, 0)]

    found = best_cosines(asked, [np.packbits(each > 0, axis=1).tobytes() for each in passages])

    for row, words in zip(found, passages, strict=True):
        expected = (
            (np.sign(words) @ asked.T).max(axis=0) / dimensions**0.5 if len(words) else [np.nan] * 5
        )
        assert row == pytest.approx(expected, abs=1e-5, nan_ok=True)


@given(SLOTS)
def test_neighbours_are_those_at_that_distance_in_the_thread(slots):
    index_of = {slot: index for index, slot in enumerate(slots.tolist()) if slot != NO_SLOT}
    expected = [[index_of.get(slot + step, -1) for step in (-2, 1)] for slot in slots.tolist()]

    assert neighbours(slots, (-2, 1), slots).tolist() == expected


@given(SLOTS)
def test_the_best_three_are_taken_thread_by_thread(slots):
    values = np.random.default_rng(len(slots)).random(len(slots))
    expected = [
        0
        if slot == NO_SLOT
        else sum(sorted(values[slots // THREAD_SLOTS == slot // THREAD_SLOTS])[-3:]) / 3
        for slot in slots
    ]

    assert best_three_of_thread(slots, values) == pytest.approx(expected)
