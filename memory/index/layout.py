"""How index rows are numbered and packed."""

import numpy as np

from memory.text.terms import hash_term

ANALYSER = 1
"""Raise this when words, terms or passages change: workers then index every memory again."""

ORDINAL_BITS = 16
"""A passage's id is its memory's id, then this many bits of ordinal."""

THREAD_SLOTS = 1 << 24
"""A thread owns this many slots in a row, so a neighbour is found by adding to a slot."""

ENTITY_WEIGHT = 0
"""The weight that marks a posting as an entity's."""

INDEXED_SOURCE_CHARS = 200
"""The whole of a source's name may not fit in an index entry."""

TERMS = np.dtype([("term", "<i8"), ("weight", "<i2")])


def first_slot(collection_id: int, source: str | None, thread: str) -> int:
    mixed = hash_term(f"thread {collection_id}", f"{source or ''}\0{thread}") >> 1
    return mixed // THREAD_SLOTS * THREAD_SLOTS
