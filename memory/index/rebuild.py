"""Bringing a space's index up to the configured embedder and the current analyser."""

from collections.abc import Iterator

from django.db import transaction

from memory import runtime
from memory.chores import request_chore
from memory.index.indexer import Indexer, wording_of
from memory.index.layout import ANALYSER
from memory.index.traits import TRAITS, set_traits
from memory.models import Chore, Collection, Memory, Space
from memory.pending import add_pending
from memory.ranking.vectors import tag_of
from memory.sql import fetch

_MEMORIES_A_STEP = 64

_STALE = """
SELECT id FROM memory_memory m WHERE collection_id = %(collection)s AND passages > 0 AND (
    analyser <> %(analyser)s OR %(tag)s::int4 IS NOT NULL AND EXISTS (
        SELECT FROM memory_passage p LEFT JOIN memory_encoding e ON e.passage_id = p.id
        WHERE p.memory_id = m.id AND e.tag IS DISTINCT FROM %(tag)s
    )
) ORDER BY id DESC
"""


def request_rebuild(space_id: int) -> None:
    """Have every memory indexed afresh. The old entries answer until each is replaced."""
    for collection in Collection.objects.filter(space_id=space_id).values_list("pk", flat=True):
        with transaction.atomic():
            list(Collection.objects.filter(pk=collection).select_for_update(no_key=True))
            Memory.objects.filter(collection=collection, passages__gt=0).update(analyser=0)
            request_chore(space_id, Chore.Kind.INDEX)


def reindex_space(space_id: int) -> Iterator[None]:
    """Newest first, since those are the likeliest to be asked for meanwhile."""
    label = runtime.current_label()
    params = {"analyser": ANALYSER, "tag": tag_of(label) if label else None}
    for collection in Collection.objects.filter(space_id=space_id):
        stale = [pk for (pk,) in fetch(_STALE, params | {"collection": collection.pk})]
        for first in range(0, len(stale), _MEMORIES_A_STEP):
            _reindex(collection, stale[first : first + _MEMORIES_A_STEP])
            yield
    space = Space.objects.filter(pk=space_id)
    if space.exclude(embedder=label or "", analyser=ANALYSER).exists():
        with transaction.atomic():
            space.update(embedder=label or "", analyser=ANALYSER)
            # Any that were organised meanwhile were looked for under the old embedder's tag.
            add_pending(Memory.objects.filter(space=space_id).values_list("pk", flat=True))
            request_chore(space_id, Chore.Kind.TUNE)


def _reindex(collection: Collection, ids: list[int]) -> None:
    memories = Memory.objects.filter(collection=collection, pk__in=ids).order_by("pk")
    indexer = Indexer(collection.space_id)
    indexer.prepare(map(wording_of, memories))
    indexer.wait_for_vectors()
    if indexer.problem:
        raise indexer.problem
    with transaction.atomic():
        list(Collection.objects.filter(pk=collection.pk).select_for_update(no_key=True))
        # Read again under the lock: some may have been edited or erased while being embedded.
        locked = list(memories.all())
        for memory in locked:
            if memory.analyser != ANALYSER:
                set_traits(memory)
                memory.save(update_fields=TRAITS)
            indexer.stage(memory, indexed_in=collection.pk)
        indexer.flush()
    if indexer.problem:
        raise indexer.problem
