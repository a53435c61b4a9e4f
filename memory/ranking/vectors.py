"""From an embedder's output to the compact forms that are stored and matched."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from memory.embedding.base import Embedder, Embedding
from memory.text.sentences import is_question, split_sentences
from memory.text.terms import hash_term
from memory.text.words import Form, Word

OPENS_SENTENCE, IN_QUESTION = 1, 2


class WordVectors(NamedTuple):
    spans: list[tuple[int, int]]
    vectors: np.ndarray


def label_of(embedder: Embedder, sample: Embedding) -> str:
    """Names a vector space. A server can change dimension under one model name, so both count."""
    return f"{embedder.name} ({len(sample.vector)} dimensions)"


def tag_of(label: str) -> int:
    return hash_term("embedder", label) >> 32


def sketch_bits(vector: np.ndarray) -> str:
    """The vector's signs, as Postgres writes a string of bits."""
    return "x" + np.packbits(vector > 0).tobytes().hex()


def quantise(vector: np.ndarray) -> bytes:
    """Eight bits a dimension. Only the direction is kept."""
    return np.rint(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8).tobytes()


def cosines(quantised: bytes, query: np.ndarray) -> np.ndarray:
    vectors = np.frombuffer(quantised, np.int8).reshape(-1, len(query)).astype(np.float32)
    return vectors @ query / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-9)


def word_vectors(embedding: Embedding, words: Iterable[Word]) -> WordVectors | None:
    """Sum each word's token vectors. In a script without spaces, each token is a word."""
    if embedding.tokens is None or embedding.offsets is None:
        return None
    listed = [word for word in words if word.form is not Form.CODE]
    starts, stops = embedding.offsets.T
    firsts = stops.searchsorted([word.start for word in listed], "right").tolist()
    lasts = starts.searchsorted([word.stop for word in listed], "left").tolist()
    spans, ranges = [], []
    for word, first, last in zip(listed, firsts, lasts, strict=True):
        if word.form is Form.RUN:
            spans += [(start, stop) for start, stop in embedding.offsets[first:last].tolist()]
            ranges += [(token, token + 1) for token in range(first, last)]
        elif last > first:
            spans.append((word.start, word.stop))
            ranges.append((first, last))
    vectors = embedding.tokens[[first for first, _ in ranges]]
    for row, (first, last) in enumerate(ranges):
        if last - first > 1:
            vectors[row] = embedding.tokens[first:last].sum(axis=0)
    return WordVectors(spans, vectors)


def word_signs(pooled: WordVectors | None) -> bytes:
    return np.packbits(pooled.vectors > 0, axis=1).tobytes() if pooled else b""


def word_marks(pooled: WordVectors | None, text: str) -> bytes:
    """A byte a word, of `OPENS_SENTENCE` and `IN_QUESTION`."""
    if not pooled or not pooled.spans:
        return b""
    sentences = split_sentences(text)
    stops, asks = [stop for _, stop in sentences], [is_question(text[a:b]) for a, b in sentences]
    places = np.searchsorted(stops[:-1], [start for start, _ in pooled.spans], "right")
    marks = OPENS_SENTENCE * (np.diff(places, prepend=-1) > 0) + IN_QUESTION * np.take(asks, places)
    return marks.astype(np.uint8).tobytes()
