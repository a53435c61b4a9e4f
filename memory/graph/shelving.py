"""Choosing which memories to read as possible parents."""

from django.db.models import QuerySet

from memory import sql
from memory.graph.nearest import EXACT, Shelf
from memory.index.layout import ORDINAL_BITS
from memory.index.whole import KEYWORDS, whole_vectors
from memory.models import Collection, Memory, Pending
from memory.ranking.vectors import sketch_bits

# For this few, a scan of the sketches for each costs less than reading every vector.
_FEW = 50
_SKETCHES = 100
# These bound a worker's memory in the largest collections.
_QUEUED_AT_ONCE = 100_000
_MOST_SHELVED = 250_000
_READ_AT_ONCE = 5000

_NEAR = f"""
SELECT passage_id >> {ORDINAL_BITS} FROM memory_sketch
WHERE space_id = %(space)s AND tag = %(tag)s AND collection_id = %(collection)s
    AND passage_id < %(pk)s::int8 << {ORDINAL_BITS}
ORDER BY bits <~> %(bits)s::varbit, passage_id DESC LIMIT {_SKETCHES}
"""


def shelf_for(collection: Collection, queue: QuerySet[Pending], tag: int) -> tuple[Shelf, int]:
    """A shelf for the head of the queue, and the last row of the queue that it serves.

    What is hidden, corrected or derived is nobody's parent.
    """
    head = dict(queue.order_by("pk").values_list("pk", "memory")[:_QUEUED_AT_ONCE])
    possible = Memory.objects.filter(
        collection=collection, hidden=None, corrected_at=None, origins=None
    ).filter(pk__lt=max(head.values(), default=0))
    if collection.memory_count > EXACT and len(head) <= _FEW and tag != KEYWORDS:
        possible = possible.filter(pk__in=_near(collection, set(head.values()), tag))
    pks = list(possible.order_by("-pk").values_list("pk", flat=True)[:_MOST_SHELVED])[::-1]
    parts = (pks[first : first + _READ_AT_ONCE] for first in range(0, len(pks), _READ_AT_ONCE))
    return Shelf(whole_vectors(part, tag) for part in parts), max(head, default=0)


def _near(collection: Collection, pks: set[int], tag: int) -> set[int]:
    place = {"space": collection.space_id, "collection": collection.pk, "tag": tag}
    with sql.snapshot():
        return {
            near
            for pk, vector in zip(*whole_vectors(pks, tag), strict=True)
            for (near,) in sql.fetch(_NEAR, place | {"pk": int(pk), "bits": sketch_bits(vector)})
        }
