"""Everything the index holds about a text, worked out before any lock is taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memory.embedding.base import Embedder
from memory.ranking.vectors import (
    label_of,
    quantise,
    sketch_bits,
    word_marks,
    word_signs,
    word_vectors,
)
from memory.text.sentences import split_passages
from memory.text.terms import weigh_terms
from memory.text.words import Word, read_words

_HEADING_CHARS = 200
# Token vectors take 1.5 KB each until they are cut down to signs.
_PASSAGES_AT_ONCE = 128


class Wording(NamedTuple):
    """The fields of a memory that its passages are made from."""

    text: str
    title: str | None
    author: str | None
    key: str | None


class Vectors(NamedTuple):
    label: str
    bits: str
    vector: bytes
    signs: bytes
    marks: bytes = b""


@dataclass(slots=True)
class AnalysedPassage:
    start: int
    stop: int
    indexed: str
    """The passage, after its memory's author, title and key."""
    words: list[Word]
    weights: dict[int, int]
    vectors: Vectors | None = None


def analyse(wording: Wording) -> list[AnalysedPassage]:
    author = f"{wording.author}: " if wording.author else ""
    title = f"{wording.title[:_HEADING_CHARS]}\n" if wording.title else ""
    title += f"{wording.key}: " if wording.key else ""
    passages = []
    for start, stop in split_passages(wording.text):
        indexed = author + title + wording.text[start:stop]
        reading = read_words(indexed)
        passages.append(AnalysedPassage(start, stop, indexed, reading.words, weigh_terms(reading)))
    return passages


def embed_passages(embedder: Embedder, passages: Sequence[AnalysedPassage]) -> None:
    """Give each passage its vectors. If the embedder fails, those already done keep theirs."""
    by_length = sorted(passages, key=lambda passage: len(passage.indexed))
    for first in range(0, len(by_length), _PASSAGES_AT_ONCE):
        batch = by_length[first : first + _PASSAGES_AT_ONCE]
        embeddings = embedder.embed([passage.indexed for passage in batch])
        for passage, embedding in zip(batch, embeddings, strict=True):
            pooled = word_vectors(embedding, passage.words)
            passage.vectors = Vectors(
                label=label_of(embedder, embedding),
                bits=sketch_bits(embedding.vector),
                vector=quantise(embedding.vector),
                signs=word_signs(pooled),
                marks=word_marks(pooled, passage.indexed),
            )
