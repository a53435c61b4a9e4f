"""Going down a tree by its centroids, keeping the best few topics at each level."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from memory.sql import array, fetch
from memory.tree.vectors import centroids, unpack

_TOPS = """
SELECT id FROM memory_topic
WHERE collection_id = %(collection)s AND parent_id IS NULL AND tag = %(tag)s
"""
_GIVEN = "SELECT id, is_leaf, total FROM memory_topic WHERE id = ANY(%(pks)s::int8[]) ORDER BY id"
_CHILDREN = """
SELECT given.id, t.* FROM unnest(%(pks)s::int8[]) AS given(id), LATERAL (
    SELECT id, is_leaf, total FROM memory_topic WHERE parent_id = given.id ORDER BY id
) AS t
"""
_MEMBERS = """
SELECT given.id, p.* FROM unnest(%(pks)s::int8[]) AS given(id), LATERAL (
    SELECT memory_id, vector FROM memory_placement WHERE topic_id = given.id OFFSET 0
) AS p
"""


class Near(NamedTuple):
    ids: np.ndarray
    cosines: np.ndarray
    """Descending."""
    read: int
    """How many memories were compared."""


class _Level(NamedTuple):
    pks: np.ndarray
    is_leaf: np.ndarray
    centroids: np.ndarray


def descend(start_pks: Iterable[int], vectors: np.ndarray, *, beam: int) -> list[list[int]]:
    """For each vector, the leaves that it reaches from these topics. Their tag must be its own."""
    reached: list[list[int]] = [[] for _ in vectors]
    start = fetch(_GIVEN, {"pks": array(start_pks)})
    known = {0: _level(start)} if start else {}
    opening = {row: [0] for row in range(len(vectors)) if start}
    while opening:
        for row, parents in opening.items():
            if not (levels := [known[pk] for pk in parents if pk in known]):
                opening[row] = []
                continue
            cosines = np.concatenate([level.centroids @ vectors[row] for level in levels])
            best = np.argsort(-cosines, kind="stable")[:beam]
            pks = np.concatenate([level.pks for level in levels])[best]
            is_leaf = np.concatenate([level.is_leaf for level in levels])[best]
            reached[row] += pks[is_leaf].tolist()
            opening[row] = pks[~is_leaf].tolist()
        opening = {row: parents for row, parents in opening.items() if parents}
        children = _by_parent(_CHILDREN, {pk for each in opening.values() for pk in each})
        known = {parent: _level(rows) for parent, rows in children.items()}
    return reached


def nearest(
    collection_id: int, vectors: np.ndarray, tag: int, *, beam: int, k: int = 10
) -> list[Near]:
    """For each vector, the closest of a collection's placed memories, of any type."""
    tops = [pk for (pk,) in fetch(_TOPS, {"collection": collection_id, "tag": tag})]
    reached = descend(tops, vectors, beam=beam)
    leaves = {
        leaf: (np.array([pk for pk, _ in rows]), unpack([vector for _, vector in rows]))
        for leaf, rows in _by_parent(_MEMBERS, {pk for each in reached for pk in each}).items()
    }
    found = []
    for vector, own in zip(vectors, reached, strict=True):
        held = [leaves[pk] for pk in own if pk in leaves]
        ids = np.concatenate([np.empty(0, np.int64), *(pks for pks, _ in held)])
        cosines = np.concatenate([np.empty(0), *(rows @ vector for _, rows in held)])
        best = np.argsort(-cosines, kind="stable")[:k]
        found.append(Near(ids[best], cosines[best], len(ids)))
    return found


def _by_parent(statement: str, pks: set[int]) -> dict[int, list[tuple]]:
    grouped = defaultdict(list)
    for parent, *row in fetch(statement, {"pks": array(pks)}) if pks else ():
        grouped[parent].append(tuple(row))
    return grouped


def _level(rows: list[tuple]) -> _Level:
    pks, is_leaf, totals = zip(*rows, strict=True)
    return _Level(np.array(pks), np.array(is_leaf), centroids(totals))
