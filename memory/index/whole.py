"""One vector for a whole memory: what the tree, the graph and consolidation compare."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from memory.index.layout import TERMS
from memory.index.upkeep import index_state
from memory.ranking.vectors import tag_of
from memory.sql import array, fetch

KEYWORDS = 0
"""The tag of vectors made from keywords, in a space that has no embedder."""
_KEYWORD_DIMENSIONS = 512

_VECTORS = """
SELECT given.id, found.vector FROM unnest(%(ids)s::int8[]) AS given(id), LATERAL (
    SELECT vector FROM memory_encoding WHERE memory_id = given.id AND tag = %(tag)s OFFSET 0
) AS found ORDER BY given.id
"""
_TERMS = """
SELECT given.id, found.terms FROM unnest(%(ids)s::int8[]) AS given(id), LATERAL (
    SELECT terms FROM memory_passage WHERE memory_id = given.id OFFSET 0
) AS found ORDER BY given.id
"""


class Whole(NamedTuple):
    ids: np.ndarray
    """Ascending. A memory that is not embedded yet is left out; it is queued again when it is."""
    vectors: np.ndarray
    """A row of length one for each."""


def tag_in(space_id: int) -> int:
    """Vectors of different tags cannot be compared."""
    embedder, _ = index_state(space_id)
    return tag_of(embedder) if embedder else KEYWORDS


def whole_vectors(memory_pks: Iterable[int], tag: int) -> Whole:
    """The mean of each memory's passages."""
    params = {"ids": array(set(memory_pks)), "tag": tag}
    rows = fetch(_TERMS if tag == KEYWORDS else _VECTORS, params)
    if not rows:
        return Whole(np.empty(0, np.int64), np.empty((0, 0), np.float32))
    owners, packed = zip(*rows, strict=True)
    if tag == KEYWORDS:
        passages = np.array([_hashed(each) for each in packed])
    else:
        passages = np.frombuffer(b"".join(packed), np.int8).reshape(len(rows), -1)
    ids, firsts = np.unique(np.array(owners, np.int64), return_index=True)
    return Whole(ids, unit(np.add.reduceat(unit(passages.astype(np.float32)), firsts)))


def unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def _hashed(packed: bytes) -> np.ndarray:
    terms = np.frombuffer(packed, TERMS)
    signs = (terms["term"] >> 32 & 1) * 2 - 1
    places = terms["term"] % _KEYWORD_DIMENSIONS
    return np.bincount(places, signs * terms["weight"], _KEYWORD_DIMENSIONS)
