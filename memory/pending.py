"""The queue of memories that the tree, the graph and consolidation have yet to see."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from memory.models import Collection, Pending
from memory.sql import array, fetch

Stage = Pending.Stage

_ADD = """
INSERT INTO memory_pending (memory_id, collection_id, stage)
SELECT id, collection_id, %(stage)s FROM memory_memory WHERE id = ANY(%(ids)s::int8[]) ORDER BY id
"""


class Taken(NamedTuple):
    rows: list[int]
    memories: list[int]
    """Distinct, oldest first. One may since have been hidden, superseded, moved or erased."""


def take(collection_id: int, stage: Stage, most: int) -> Taken:
    """The head of the queue. It stays there until `pass_on`."""
    waiting = Pending.objects.filter(stage=stage, collection=collection_id).order_by("pk")
    found = dict(waiting.values_list("pk", "memory")[:most])
    return Taken(list(found), sorted(set(found.values())))


def pass_on(taken: Taken, stage: Stage) -> None:
    """Call it in the transaction that commits the stage's work."""
    done = Pending.objects.filter(pk__in=taken.rows)
    if stage == Stage.CONSOLIDATE:
        done.delete()
    else:
        done.update(stage=stage + 1)


def add_pending(memory_pks: Iterable[int], stage: Stage = Stage.PLACE) -> None:
    """Indexing a memory, or revising it, does this by itself."""
    fetch(_ADD, {"ids": array(memory_pks), "stage": stage.value})


def collections_at(*stages: Stage) -> QuerySet[Collection]:
    waiting = Pending.objects.filter(stage__in=stages, collection=OuterRef("pk"))
    return Collection.objects.filter(Exists(waiting))
