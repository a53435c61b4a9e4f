"""How alike words are by their vectors: "cat" to "pets", or "nurse" to "job"."""

from collections.abc import Sequence

import numpy as np

from memory import runtime
from memory.embedding.base import Embedding, ModelUnavailable
from memory.index.whole import unit
from memory.ranking.vectors import label_of, tag_of, word_vectors
from memory.ranking.wordmatch import best_cosines
from memory.shapes import Hit
from memory.sql import fetch, text_array
from memory.text.words import read_words

_SAME_WORD = 0.7
"""About the cosine between a word alone and its signs in a sentence."""
_SIGNS = """
SELECT m.uid, (
    SELECT string_agg(e.signs, ''::bytea) FROM memory_passage p
    JOIN memory_encoding e ON e.passage_id = p.id AND e.tag = %(tag)s
    WHERE p.memory_id = m.id AND (
        m.passages = 1 OR substr(m.text, p.start + 1, p.stop - p.start) = given.match
    )
) FROM unnest(%(uids)s::text[], %(matches)s::text[]) AS given(uid, match)
JOIN memory_memory m USING (uid)
"""


def embed(texts: Sequence[str], *, query: bool = False) -> list[Embedding]:
    """Nothing, without a working embedder. Recall has already warned of that."""
    model = runtime.embedder()
    try:
        return list(model.embed(texts, query=query)) if model and texts else []
    except ModelUnavailable:
        return []


def word_likeness(hits: Sequence[Hit], words: Sequence[str]) -> np.ndarray | None:
    """For each hit and word, the likeness of its best passage's nearest word, from 0 to 1.

    None if the embedder has no vectors for words.
    """
    model = runtime.embedder()
    # Each word is embedded alone, since in a sentence it takes on the meaning of the others.
    embedded = embed(words, query=True) if hits else []
    if not (model and embedded):
        return None
    label = label_of(model, embedded[0])
    band = runtime.scale_of(model, label).words
    pooled = [word_vectors(e, read_words(w).words) for e, w in zip(embedded, words, strict=True)]
    if not (band and band.is_measured):
        return None
    params = {"uids": text_array(hit["id"] for hit in hits), "tag": tag_of(label)}
    signs = dict(fetch(_SIGNS, params | {"matches": text_array(hit["match"] for hit in hits)}))
    vectors = unit(np.array([each.vectors.sum(axis=0) for each in pooled if each]))
    cosines = best_cosines(vectors, [signs.get(hit["id"]) or b"" for hit in hits])
    return np.asarray(
        np.nan_to_num((cosines - band.unrelated) / (_SAME_WORD - band.unrelated)).clip(0, 1)
    )
