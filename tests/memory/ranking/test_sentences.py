"""Matching within sentences, against a plain loop."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.ranking.vectors import IN_QUESTION, OPENS_SENTENCE, WordVectors, word_marks
from memory.ranking.wordmatch import AskedWords, match_words
from memory.text.words import read_words

SENTENCE = st.tuples(st.integers(1, 4), st.booleans())


def test_words_are_marked_by_sentence_and_question():
    text = "Ines: It rained. Did Dr. Oda come?\nYes"
    pooled = WordVectors([word[:2] for word in read_words(text).words], np.empty(0))

    assert list(word_marks(pooled, text)) == [1, 0, 0, 3, 2, 2, 2, 1]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(SENTENCE, max_size=3), min_size=1, max_size=5))
def test_the_best_sentence_and_the_questions_are_matched_apart(passages):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(3, 16)).astype(np.float32)
    asked = AskedWords(vectors, np.zeros((3, 1)), np.array([0.5, 0.3, 0.2]))
    stored = [[rng.choice([-1, 1], (size, 16)) for size, _ in each] for each in passages]
    signs = [b"".join(np.packbits(rows > 0).tobytes() for rows in each) for each in stored]
    marks = [
        bytes(
            OPENS_SENTENCE * (not n) + IN_QUESTION * asks
            for size, asks in each
            for n in range(size)
        )
        for each in passages
    ]

    found = match_words(asked, np.zeros((len(passages), 1)), signs, marks, same_word=0.5)

    for row, (sentences, shapes) in enumerate(zip(stored, passages, strict=True)):
        if not sentences:
            assert (found.sentence[row], np.isnan(found.question[row])) == (0, True)
            continue
        best = np.array([(rows @ vectors.T / 4).max(axis=0) for rows in sentences])
        questions = best * np.array([asks for _, asks in shapes])[:, None]
        assert found.sentence[row] == pytest.approx((best @ asked.weights).max(), abs=1e-5)
        assert found.question[row] == pytest.approx(questions.max(0) @ asked.weights, abs=1e-5)
