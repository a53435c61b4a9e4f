"""Erasing memories, with their history and all that was derived from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from core import hooks
from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from memory.access import no_such_memory, readable_collection, spellings
from memory.bundles.results import forget_exports
from memory.conflicts.raising import record_supersession
from memory.decisions.changing import delete_decisions
from memory.decisions.links import forget_premises
from memory.derived import erase_rejections
from memory.events import announce_memories
from memory.files.attachments import detach
from memory.files.blobs import erase_space_files
from memory.index.graph import drop_graphs
from memory.index.indexer import Indexer
from memory.index.rows import delete_rows, forget_speakers
from memory.jobs.files import erase_jobs
from memory.models import (
    Collection,
    Derivation,
    FrequentTerm,
    Job,
    Memory,
    Placement,
    Source,
    Space,
    Topic,
)
from memory.sql import array, fetch
from memory.writing import store
from memory.writing.origins import forget_originals
from memory.writing.session import Write, locate
from memory.writing.succession import CORRECTION, SETTLED_AGAINST, Rival, end_at, reopen

_AT_ONCE = 2000
# A piece passes to its memory's correction. Otherwise its source no longer matches its input.
_RELEASE_PIECES = """
WITH released AS (
    UPDATE memory_piece p SET memory_id = CASE
        WHEN m.corrected_at IS NOT NULL AND m.successor_id <> ALL(%(ids)s::int8[])
        THEN m.successor_id
    END
    FROM memory_memory m WHERE m.id = p.memory_id AND p.memory_id = ANY(%(ids)s::int8[])
    RETURNING p.source_id, p.memory_id
)
UPDATE memory_source SET digest = ''
WHERE id IN (SELECT source_id FROM released WHERE memory_id IS NULL)
"""
_DELETE = """
WITH revisions AS (DELETE FROM memory_revision WHERE memory_id = ANY(%(ids)s::int8[])),
claims AS (DELETE FROM memory_claimkey WHERE memory_id = ANY(%(ids)s::int8[])),
conflicts AS (
    DELETE FROM memory_conflict
    WHERE earlier_id = ANY(%(ids)s::int8[]) OR later_id = ANY(%(ids)s::int8[])
),
pending AS (DELETE FROM memory_pending WHERE memory_id = ANY(%(ids)s::int8[])),
derivations AS (
    DELETE FROM memory_derivation
    WHERE memory_id = ANY(%(ids)s::int8[]) OR origin_id = ANY(%(ids)s::int8[])
),
links AS (
    UPDATE memory_memory SET successor_id = NULL
    WHERE successor_id = ANY(%(ids)s::int8[]) AND id <> ALL(%(ids)s::int8[])
)
DELETE FROM memory_memory WHERE id = ANY(%(ids)s::int8[])
RETURNING id, uid, space_id, collection_id, author
"""


@transaction.atomic
def delete_by_ids(*, caller: Caller, uids: Sequence[str], collection: str | None) -> int:
    """Erase memories with their versions. One unknown id refuses the whole call."""
    within = readable_collection(caller, collection)
    decisions = delete_decisions(caller, uids, collection=collection)
    pks = []
    for uid in [uid for uid in uids if uid not in decisions]:
        pk, held_in = locate(caller, uid)
        if within not in (None, held_in):
            raise no_such_memory(uid)
        pks.append(pk)
    return len(decisions) + erase_memories(Memory.objects.filter(pk__in=pks))


@transaction.atomic
def delete_source(*, caller: Caller, source: str, collection: str | None) -> int:
    """Erase what came from a source. A version that came from elsewhere stays."""
    memories = Memory.objects.filter(space_id=caller.space.pk, source__in=spellings(source))
    sources = Source.objects.filter(collection__space=caller.space.pk, name__in=spellings(source))
    if within := readable_collection(caller, collection):
        memories = memories.filter(collection__name=within)
        sources = sources.filter(collection__name=within)
    if sources.exists() or memories.filter(origin=None).exists():
        memories = memories.filter(origin=None)  # A giver's source of that name is another one.
    holding = Q(pk__in=memories.values("collection")) | Q(pk__in=sources.values("collection"))
    holders = _lock(Collection.objects.filter(holding))
    if not holders:
        raise NotFound(f"No memory has the source {source!r}.")
    if len(holders) > 1:
        names = ", ".join(repr(holder.name) for holder in holders[:10])
        raise InvalidArgument(f"That source is in several collections ({names}). Name one.")
    # A preview has the source's name and its text, but no source yet.
    named = Q(kind=Job.Kind.INGEST, name__in=spellings(source), collection=holders[0].name)
    erase_jobs(Job.objects.filter(named | Q(source__in=sources), space=caller.space.pk))
    sources.delete()
    return _erase(memories.filter(collection=holders[0]))


def delete_named_collection(*, caller: Caller, name: str) -> int:
    readable_collection(caller, name)
    collection = Collection.objects.filter(space_id=caller.space.pk, name=name).first()
    if collection is None:
        raise NotFound(f"There is no collection named {name!r}.")
    return erase_collection(collection)


@transaction.atomic
def erase_memories(memories: QuerySet[Memory]) -> int:
    """Erase memories with their versions, and say how many rows that was."""
    locked = _lock_collections_of(memories)
    named = dict(memories.values_list("pk", "lineage"))
    related = Memory.objects.filter(collection__in=locked, lineage__in=set(named.values()))
    return _erase(Memory.objects.filter(pk__in=_with_versions(set(named), related)))


@transaction.atomic
def purge(memories: QuerySet[Memory], *, undo: bool = False) -> int:
    """Erase just these versions. Without `undo`, what they superseded stays superseded."""
    _lock_collections_of(memories)
    return _erase(memories, undo=undo)


@transaction.atomic
def erase_collection(collection: Collection) -> int:
    row = Collection.objects.filter(pk=collection.pk)
    list(row.select_for_update())
    erase_jobs(Job.objects.filter(space=collection.space_id, collection=collection.name))
    erase_jobs(Job.objects.filter(source__collection=collection))
    Source.objects.filter(collection=collection).delete()
    # First, or the tree would be mended after each batch of its memories.
    Placement.objects.filter(topic__collection=collection).delete()
    Topic.objects.filter(collection=collection).delete()
    erased = _erase(Memory.objects.filter(collection=collection))
    row.delete()
    return erased


@transaction.atomic
def delete_space(space: Space) -> None:
    space_id = space.pk
    for collection in Collection.objects.filter(space=space).order_by("name"):
        erase_collection(collection)
    erase_jobs(space.jobs.all())
    erase_space_files(space_id)
    FrequentTerm.objects.filter(space=space).delete()
    Space.objects.filter(pk=space_id).delete()
    transaction.on_commit(lambda: drop_graphs(space_id), robust=True)


def _with_versions(pks: set[int], related: QuerySet[Memory]) -> set[int]:
    """With every earlier version, and every correction. A newer fact that replaced one stays."""
    linked = defaultdict(list)
    for pk, successor, why in related.values_list("pk", "successor_id", "succession"):
        if successor:
            linked[successor].append(pk)
            linked[pk] += [successor] * (why == CORRECTION)
    waiting = list(pks)
    while waiting:
        found = set(linked[waiting.pop()]) - pks
        pks |= found
        waiting += found
    return pks


def _lock_collections_of(memories: QuerySet[Memory]) -> list[Collection]:
    return _lock(Collection.objects.filter(pk__in=memories.values("collection_id")))


def _lock(holders: QuerySet[Collection]) -> list[Collection]:
    in_writers_order = sorted(holders, key=lambda holder: (holder.space_id, holder.name))
    for holder in in_writers_order:
        list(Collection.objects.filter(pk=holder.pk).select_for_update(no_key=True))
    return in_writers_order


def _erase(memories: QuerySet[Memory], *, undo: bool = True) -> int:
    # Whatever was written from them goes first, with its own versions.
    written = Derivation.objects.filter(origin__in=memories).exclude(memory__in=memories)
    if derived := set(written.values_list("memory", flat=True)):
        Derivation.objects.filter(memory__in=derived).delete()
        erase_memories(Memory.objects.filter(pk__in=derived))
    successors = dict(memories.values_list("pk", "successor_id"))
    pks = list(successors)
    outliving = list(Memory.objects.filter(successor__in=memories).exclude(pk__in=memories))
    authors, erased = defaultdict(set), defaultdict(list)
    for first in range(0, len(pks), _AT_ONCE):
        batch = pks[first : first + _AT_ONCE]
        forget_premises(batch)
        erase_rejections(batch)
        detach(batch)
        for forget_rows in hooks.memories_erasing:
            forget_rows(batch)
        for space_id, uids in forget_originals(batch).items():
            forget_exports(space_id, uids)
        fetch(_RELEASE_PIECES, {"ids": array(batch)})
        rows = fetch(_DELETE, {"ids": array(batch)})
        delete_rows({pk: collection_id for pk, _, _, collection_id, _ in rows})
        announce_memories("memory.deleted", [(row[2], row[3], row[1]) for row in rows])
        for _, uid, space_id, collection_id, author in rows:
            authors[collection_id].add(author)
            erased[space_id].append(uid)
    for memory in outliving:
        _relink(memory, successors, undo=undo)
    for collection_id, names in authors.items():
        forget_speakers(collection_id, names)
    for space_id, uids in erased.items():
        for forget in hooks.memories_erased:
            forget(space_id, uids)
    return len(pks)


def _relink(memory: Memory, erased: Mapping[int, int | None], *, undo: bool) -> None:
    """Point a memory past its erased successor. With `undo`, as if that had never been added."""
    following = memory.successor_id
    for _ in erased:
        if following is None or following not in erased:
            break
        following = erased[following]
    successors = store.load_by_ids([following] if following and following != memory.pk else [])
    memory.successor_id = successors[0].pk if successors else None
    store.save(memory)
    # What was corrected, or was settled against, does not come true by this.
    if not undo or memory.corrected_at or memory.succession == SETTLED_AGAINST:
        return
    write = Write(Indexer(memory.space_id), {}, timezone.now())
    if not successors:
        reopen(write, memory)
        write.flush()
        return
    write.revise(memory, "successor erased", **end_at(memory, successors[0].valid_from))
    if not Rival(memory, memory.succession or "").is_version:
        record_supersession(memory, successors[0], memory.succession or "", write.now)
