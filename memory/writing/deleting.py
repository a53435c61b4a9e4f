"""Erasing memories, with their history and all that was derived from them."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from core import hooks
from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from memory.access import no_such_memory, readable_collection
from memory.index.graph import drop_graphs
from memory.index.rows import delete_rows, forget_speakers
from memory.models import Collection, FrequentTerm, Memory, Space
from memory.sql import array, fetch
from memory.writing.session import locate

_AT_ONCE = 2000
_DELETE = """
WITH revisions AS (DELETE FROM memory_revision WHERE memory_id = ANY(%(ids)s::int8[])),
links AS (
    UPDATE memory_memory SET successor_id = NULL
    WHERE successor_id = ANY(%(ids)s::int8[]) AND id <> ALL(%(ids)s::int8[])
)
DELETE FROM memory_memory WHERE id = ANY(%(ids)s::int8[])
RETURNING id, uid, space_id, collection_id, author
"""


@transaction.atomic
def delete_by_ids(*, caller: Caller, uids: Sequence[str], collection: str | None) -> int:
    """Erase memories with every version of them. One unknown id refuses the whole call."""
    within = readable_collection(caller, collection)
    pks = []
    for uid in uids:
        pk, held_in = locate(caller, uid)
        if within not in (None, held_in):
            raise no_such_memory(uid)
        pks.append(pk)
    return erase_memories(Memory.objects.filter(pk__in=pks))


@transaction.atomic
def delete_source(*, caller: Caller, source: str, collection: str | None) -> int:
    """Erase what came from a source. A version that came from elsewhere stays."""
    memories = Memory.objects.filter(space_id=caller.space.pk, source=source)
    if within := readable_collection(caller, collection):
        memories = memories.filter(collection__name=within)
    holders = _lock_collections_of(memories)
    if not holders:
        raise NotFound(f"No memory has the source {source!r}.")
    if len(holders) > 1:
        names = ", ".join(repr(holder.name) for holder in holders[:10])
        raise InvalidArgument(f"That source is in several collections ({names}). Name one.")
    return _erase(memories.filter(collection=holders[0]))


def delete_named_collection(*, caller: Caller, name: str) -> int:
    readable_collection(caller, name)
    collection = Collection.objects.filter(space_id=caller.space.pk, name=name).first()
    if collection is None:
        raise NotFound(f"There is no collection named {name!r}.")
    return erase_collection(collection)


@transaction.atomic
def erase_memories(memories: QuerySet[Memory]) -> int:
    """Erase memories with every version of them, and say how many rows that was."""
    locked = _lock_collections_of(memories)
    lineages = list(memories.values_list("lineage", flat=True))
    return _erase(Memory.objects.filter(collection__in=locked, lineage__in=lineages))


@transaction.atomic
def erase_collection(collection: Collection) -> int:
    row = Collection.objects.filter(pk=collection.pk)
    list(row.select_for_update())
    erased = _erase(Memory.objects.filter(collection=collection))
    row.delete()
    return erased


@transaction.atomic
def delete_space(space: Space) -> None:
    space_id = space.pk
    for collection in Collection.objects.filter(space=space).order_by("name"):
        erase_collection(collection)
    FrequentTerm.objects.filter(space=space).delete()
    Space.objects.filter(pk=space_id).delete()
    transaction.on_commit(lambda: drop_graphs(space_id), robust=True)


def _lock_collections_of(memories: QuerySet[Memory]) -> list[Collection]:
    holders = Collection.objects.filter(pk__in=memories.values("collection_id"))
    in_writers_order = sorted(holders, key=lambda holder: (holder.space_id, holder.name))
    for holder in in_writers_order:
        list(Collection.objects.filter(pk=holder.pk).select_for_update(no_key=True))
    return in_writers_order


def _erase(memories: QuerySet[Memory]) -> int:
    pks = list(memories.values_list("pk", flat=True))
    authors, erased = defaultdict(set), defaultdict(list)
    for first in range(0, len(pks), _AT_ONCE):
        rows = fetch(_DELETE, {"ids": array(pks[first : first + _AT_ONCE])})
        delete_rows({pk: collection_id for pk, _, _, collection_id, _ in rows})
        for _, uid, space_id, collection_id, author in rows:
            authors[collection_id].add(author)
            erased[space_id].append(uid)
    for collection_id, names in authors.items():
        forget_speakers(collection_id, names)
    for space_id, uids in erased.items():
        for forget in hooks.memories_erased:
            forget(space_id, uids)
    return len(pks)
