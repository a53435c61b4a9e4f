"""A memory's parents, the most similar earlier memories, and how far it is from their sum."""

import numpy as np

from memory.graph.links import shown
from memory.graph.shapes import Parent
from memory.models import Node
from memory.reading.scope import Scope
from memory.sql import fetch

PARENTS = 8

_PARENTS = """
SELECT m.uid, e.weight FROM memory_edge e JOIN memory_memory child ON child.id = e.source_id,
LATERAL (SELECT * FROM memory_memory WHERE id = e.target_id OFFSET 0) AS m
WHERE e.source_id = %(pk)s AND e.kind = 'similar' AND m.collection_id = child.collection_id
    AND {scope}
ORDER BY e.weight DESC, m.id DESC
"""


def parents_of(scope: Scope, memory_pk: int) -> tuple[list[Parent], float | None]:
    """Those in scope, whose weights add up to one. Novelty is None until the memory is linked."""
    rows = fetch(_PARENTS.format(scope=shown(scope).sql), scope.params | {"pk": memory_pk})
    total = sum(weight for _, weight in rows)
    novelty = Node.objects.filter(pk=memory_pk).values_list("novelty", flat=True).first()
    return [Parent(id=uid, weight=weight / total) for uid, weight in rows], novelty


def weigh(vectors: np.ndarray, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cosines, weights and novelty of unit vectors, each with a row of `parents`.

    A missing parent is all zeros. One that points away weighs nothing.
    """
    cosines = np.einsum("nd,npd->np", vectors, parents).clip(0, 1).astype(float)
    weights = cosines / np.maximum(cosines.sum(axis=1, keepdims=True), 1e-12)
    sums = np.einsum("np,npd->nd", weights.astype(np.float32), parents)
    likeness = np.einsum("nd,nd->n", vectors, sums) / (np.linalg.norm(sums, axis=1) + 1e-9)
    return cosines, weights, (1 - likeness.astype(float)).clip(0, 1).round(4)
