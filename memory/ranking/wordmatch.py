"""Matching a question with passages word by word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memory.embedding.base import Embedding
from memory.ranking import weights
from memory.ranking.keywords import KeywordStats
from memory.ranking.question import Question
from memory.ranking.vectors import IN_QUESTION, OPENS_SENTENCE, word_vectors
from memory.text.frequency import zipf

MOST_WORDS = 128
"""A longer question is matched word by word on this many, and by keyword and meaning on all."""
# Unpacked to floats, this many words stay in the processor's cache.
_BLOCK_WORDS = 256
_TOP_ZIPF = 8.5


class AskedWords(NamedTuple):
    vectors: np.ndarray | None
    """A unit vector a word; None when the embedder has none to give."""
    keywords: np.ndarray
    """For each word, its share in each distinct keyword. A stop word has none."""
    weights: np.ndarray
    """These add up to 1."""


def asked_words(question: Question, embedding: Embedding | None, stats: KeywordStats) -> AskedWords:
    pooled = word_vectors(embedding, question.words[:MOST_WORDS]) if embedding else None
    if pooled is None or not pooled.spans:
        shares = np.eye(min(len(stats.idf), MOST_WORDS), len(stats.idf), dtype=np.float32)
        return AskedWords(None, shares, _normalised(shares @ stats.idf))
    vectors = pooled.vectors[:MOST_WORDS]
    spans = np.array(pooled.spans[:MOST_WORDS])
    bounds = np.array([keyword[:2] for keyword in question.keywords], int).reshape(-1, 2)
    words, keywords = np.nonzero((bounds[:, 0] < spans[:, 1:]) & (bounds[:, 1] > spans[:, :1]))
    shares = np.zeros((len(spans), len(stats.idf)), np.float32)
    shares[words, stats.columns[keywords]] = 1
    counts = shares.sum(axis=1)
    shares /= np.maximum(counts, 1)[:, None]
    rarity = np.where(counts > 0, shares @ stats.idf, weights.STOP_WORD_RARITY)
    # "Kind" or "likely" may be rare in a space, and still say little about what is asked.
    common = np.array([zipf(question.embedded_as[start:stop]) for start, stop in spans.tolist()])
    rarity = (
        rarity**weights.SPACE_RARITY_POWER * (_TOP_ZIPF - common) ** weights.LANGUAGE_RARITY_POWER
    )
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9
    return AskedWords(vectors / lengths, shares, _normalised(rarity))


class Matches(NamedTuple):
    """A row a passage, from 0 to 1."""

    words: np.ndarray
    """How well it has each asked word."""
    meanings: np.ndarray
    """The weighted mean of that, by the words' vectors alone."""
    sentence: np.ndarray
    """The same within its best sentence."""
    question: np.ndarray
    """The same within its questions. NaN if they cannot be told apart."""


def best_cosines(vectors: np.ndarray, signs: Sequence[bytes]) -> np.ndarray:
    """For each passage and asked word, the best cosine with one of the passage's words.

    A passage with no word signs gets NaN.
    """
    cosines, sizes = _word_cosines(vectors, signs)
    return _best_of_each(cosines, sizes)


def match_words(
    asked: AskedWords,
    keyword_weights: np.ndarray,
    signs: Sequence[bytes],
    marks: Sequence[bytes],
    *,
    same_word: float,
) -> Matches:
    """A passage that awaits its vectors is taken to reach `same_word` wherever it has the stem."""
    stems = (keyword_weights > 0) @ asked.keywords.T
    if asked.vectors is None:
        mean = stems @ asked.weights
        return Matches(stems, mean, mean, np.full(len(mean), np.nan))
    cosines, sizes = _word_cosines(asked.vectors, signs)
    # Words without marks count as one sentence.
    padded = (each.ljust(size, b"\0") for each, size in zip(marks, sizes.tolist(), strict=True))
    marked = np.frombuffer(b"".join(padded), np.uint8)
    opens = marked & OPENS_SENTENCE > 0
    opens[(sizes.cumsum() - sizes)[sizes > 0]] = True
    firsts = np.flatnonzero(opens)
    counts = np.diff(firsts.searchsorted(sizes.cumsum()), prepend=0)
    in_sentences = _best_of_each(cosines, np.diff(firsts, append=len(cosines)))

    best = _best_of_each(in_sentences, counts)
    best = np.where(np.isnan(best), same_word * stems, best)
    meanings = best @ asked.weights
    sentence = _best_of_each(in_sentences @ asked.weights, counts)
    asks = marked[firsts] & IN_QUESTION > 0
    question = _best_of_each(in_sentences * asks[:, None], counts) @ asked.weights
    return Matches(
        words=(1 - weights.STEM_SHARE) * best + weights.STEM_SHARE * stems,
        meanings=meanings,
        sentence=np.where(np.isnan(sentence), meanings, sentence),
        question=np.where(list(map(bool, marks)), question, np.nan),
    )


def _word_cosines(vectors: np.ndarray, signs: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """A row for each word of the passages, end to end; and how many words each passage has."""
    dimensions = vectors.shape[1]
    width = -(-dimensions // 8)
    packed = np.frombuffer(b"".join(signs), np.uint8).reshape(-1, width)
    bits = np.unpackbits(packed, axis=1, count=dimensions)
    # Bits are 0 or 1; as -1 or 1 they make a vector whose length is the root of the dimensions.
    columns = np.ascontiguousarray(vectors.T * (2 / dimensions**0.5), np.float32)
    cosines = np.empty((len(bits), len(vectors)), np.float32)
    for first in range(0, len(bits), _BLOCK_WORDS):
        block = slice(first, first + _BLOCK_WORDS)
        np.matmul(bits[block].astype(np.float32), columns, out=cosines[block])
    cosines -= columns.sum(axis=0) / 2
    return cosines, np.array([len(each) // width for each in signs], int)


def _best_of_each(rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The maximum over each run of so many rows. An empty run gets NaN."""
    best = np.full((len(sizes), *rows.shape[1:]), np.nan, rows.dtype)
    if len(rows):
        held = sizes > 0
        best[held] = np.maximum.reduceat(rows, (sizes.cumsum() - sizes)[held], axis=0)
    return best


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / (values.sum() or 1)
