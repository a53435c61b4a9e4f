"""The stage of organising that gives each queued memory its edges."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from memory import sql
from memory.graph.causes import cause_edges
from memory.graph.nearest import Shelf
from memory.graph.notes import note_keys
from memory.graph.parents import weigh
from memory.graph.repeats import LEAST_COSINE, gist_of, repeats
from memory.graph.shelving import shelf_for
from memory.index.analysis import Wording
from memory.index.indexer import wording_of
from memory.index.whole import tag_in, whole_vectors
from memory.models import Collection, Memory, Node, Pending
from memory.pending import Stage, Taken, add_pending, pass_on, take
from memory.sql import array, fetch, text_array
from memory.text.terms import hash_term
from memory.writing import store
from memory.writing.following import follow_origins

Row = tuple[int, int, str, float]
"""An edge's source, target, kind and weight."""

_BATCH = 1000
_PARENTS_READ_FOR_REPEATS = 3

_STILL_HERE = """
SELECT m.id, m.revised_at FROM unnest(%(ids)s::int8[]) AS given(id), LATERAL (
    SELECT id, revised_at, collection_id FROM memory_memory WHERE id = given.id OFFSET 0
) AS m WHERE m.collection_id = %(collection)s
"""
_CLEAR = """
WITH names AS (DELETE FROM memory_notename WHERE memory_id = ANY(%(ids)s::int8[])),
nodes AS (DELETE FROM memory_node WHERE memory_id = ANY(%(ids)s::int8[]))
DELETE FROM memory_edge
WHERE source_id = ANY(%(ids)s::int8[]) AND kind NOT IN ('nest', 'together')
"""
_LEAVE_BEHIND = """
DELETE FROM memory_edge e
WHERE id = ANY(ARRAY(
    SELECT id FROM memory_edge WHERE source_id = ANY(%(ids)s::int8[])
    UNION ALL SELECT id FROM memory_edge WHERE target_id = ANY(%(ids)s::int8[])
)) AND (SELECT collection_id FROM memory_memory WHERE id = e.source_id)
    <> (SELECT collection_id FROM memory_memory WHERE id = e.target_id)
"""
_INSERT = """
WITH nodes AS (
    INSERT INTO memory_node (memory_id, collection_id, novelty, digest)
    SELECT id, %(collection)s, novelty, digest
    FROM unnest(%(ids)s::int8[], %(novelties)s::float8[], %(digests)s::int8[])
        AS given(id, novelty, digest)
), names AS (
    INSERT INTO memory_notename (memory_id, key, is_link)
    SELECT * FROM unnest(%(named)s::int8[], %(keys)s::int8[], %(are_links)s::bool[])
)
INSERT INTO memory_edge (source_id, target_id, kind, weight) SELECT * FROM unnest(
    %(sources)s::int8[], %(targets)s::int8[], %(kinds)s::text[], %(weights)s::float8[]
)
"""
# A memory with no novelty is linked again when its turn comes.
_UNSETTLE = """
UPDATE memory_node SET novelty = NULL WHERE memory_id = ANY(ARRAY(
    SELECT source_id FROM memory_edge
    WHERE target_id = ANY(%(ids)s::int8[]) AND kind NOT IN ('nest', 'together')
    EXCEPT SELECT unnest(%(spared)s::int8[])
)) RETURNING memory_id
"""
_ERASE = """
WITH names AS (DELETE FROM memory_notename WHERE memory_id = ANY(%(ids)s::int8[])),
nodes AS (DELETE FROM memory_node WHERE memory_id = ANY(%(ids)s::int8[]))
DELETE FROM memory_edge WHERE id = ANY(ARRAY(
    SELECT id FROM memory_edge WHERE source_id = ANY(%(ids)s::int8[])
    UNION ALL SELECT id FROM memory_edge WHERE target_id = ANY(%(ids)s::int8[])
))
"""


class Owed(NamedTuple):
    memory: Memory
    names: set[tuple[int, bool]]
    digest: int
    has_changed: bool
    """Whether it was linked before, as something else."""


def link_collection(collection_id: int) -> Iterator[object]:
    queue = Pending.objects.filter(stage=Stage.LINK, collection=collection_id)
    shelf, shelved = None, (0, 0)
    while (taken := take(collection_id, Stage.LINK, _BATCH)).rows:
        collection = Collection.objects.filter(pk=collection_id).first()
        if collection is None:
            return
        tag = tag_in(collection.space_id)
        owed = _owed(collection_id, taken, tag)
        memories = [each.memory for each in owed]
        edges, novelties = list(cause_edges(memories)), dict[int, float]()
        if memories:
            # A shelf serves the rows that were queued when it was filled.
            if shelf is None or shelved[0] != tag or shelved[1] < taken.rows[-1]:
                shelf, last_row = shelf_for(collection, queue, tag)
                shelved = tag, last_row
            similar, novelties = _likeness(memories, shelf, tag)
            edges += similar
        _commit(collection_id, taken, owed, edges, novelties)
        yield taken


def forget_edges(pks: Sequence[int]) -> None:
    """Called as memories are erased. Those that pointed at them are linked again."""
    ids = array(pks)
    if orphans := [pk for (pk,) in fetch(_UNSETTLE, {"ids": ids, "spared": ids})]:
        add_pending(orphans, Stage.LINK)
    fetch(_ERASE, {"ids": ids})


def _owed(collection_id: int, taken: Taken, tag: int) -> list[Owed]:
    """Those whose edges may differ from what they have: a pin or a new tag changes none."""
    nodes = Node.objects.in_bulk(taken.memories)
    owed = []
    for memory in store.load_by_ids(taken.memories):
        if memory.collection_id != collection_id:
            continue
        names, node = note_keys(memory), nodes.get(memory.pk)
        made_from = [collection_id, tag, *wording_of(memory), bool(memory.corrected_at)]
        digest = hash_term("node", repr([*made_from, sorted(names)]))
        if node is None or node.novelty is None or node.digest != digest:
            owed.append(Owed(memory, names, digest, node is not None and node.digest != digest))
    return owed


def _likeness(memories: list[Memory], shelf: Shelf, tag: int) -> tuple[list[Row], dict[int, float]]:
    """The edges to parents and near-duplicates, and each memory's novelty."""
    whole = whole_vectors((memory.pk for memory in memories), tag)
    if not len(whole.ids):
        return [], {}
    nearest = shelf.nearest_earlier(whole)
    cosines, weights, novelties = weigh(whole.vectors, nearest.vectors)

    def rows(kind: str, chosen: np.ndarray, values: np.ndarray) -> list[Row]:
        children, places = chosen.nonzero()
        columns = whole.ids[children], nearest.ids[children, places], values[children, places]
        return [
            (a, b, kind, c) for a, b, c in zip(*(each.tolist() for each in columns), strict=True)
        ]

    close = rows("duplicate", cosines[:, :_PARENTS_READ_FOR_REPEATS] >= LEAST_COSINE, cosines)
    edges = rows("similar", weights > 0, weights) + _repeating(close)
    return edges, dict(zip(whole.ids.tolist(), novelties.tolist(), strict=True))


def _repeating(close: list[Row]) -> list[Row]:
    found = Memory.objects.filter(pk__in={pk for row in close for pk in row[:2]}, origins=None)
    said = {pk: Wording(*rest) for pk, *rest in found.values_list("pk", *Wording._fields)}
    gist = cache(gist_of)

    def are_alike(one: Wording, other: Wording) -> bool:
        same_voice = (one.author, one.key) == (other.author, other.key)
        return same_voice and repeats(gist(one.text), gist(other.text))

    known = (row for row in close if row[0] in said and row[1] in said)
    return [row for row in known if are_alike(said[row[0]], said[row[1]])]


def _commit(
    collection_id: int,
    taken: Taken,
    owed: list[Owed],
    edges: list[Row],
    novelties: dict[int, float],
) -> None:
    with sql.writing():
        list(Collection.objects.filter(pk=collection_id).select_for_update(no_key=True))
        involved = set(taken.memories) | {target for _, target, *_ in edges}
        here = dict(fetch(_STILL_HERE, {"ids": array(involved), "collection": collection_id}))
        # One that was edited meanwhile is in the queue again. One that lost a target rejoins it.
        owed = [each for each in owed if here.get(each.memory.pk) == each.memory.revised_at]
        bereft = {source for source, target, *_ in edges if target not in here}
        pass_on(taken, Stage.LINK)
        follow_origins(collection_id, taken.memories)
        add_pending(bereft & here.keys(), Stage.LINK)
        if moved_out := set(taken.memories) - here.keys():
            _relink_children(moved_out, spared=())
        if owed := [each for each in owed if each.memory.pk not in bereft]:
            _follow_changes(owed)
            _store(collection_id, owed, edges, novelties)


def _follow_changes(owed: list[Owed]) -> None:
    if changed := [each.memory.pk for each in owed if each.has_changed]:
        _relink_children(changed, spared=(each.memory.pk for each in owed))
    fetch(_LEAVE_BEHIND, {"ids": array(each.memory.pk for each in owed)})


def _relink_children(pks: Iterable[int], *, spared: Iterable[int]) -> None:
    children = {pk for (pk,) in fetch(_UNSETTLE, {"ids": array(pks), "spared": array(spared)})}
    queued = Pending.objects.filter(memory__in=children, stage__lte=Stage.LINK)
    add_pending(children.difference(queued.values_list("memory", flat=True)), Stage.LINK)


def _store(
    collection_id: int, owed: list[Owed], edges: list[Row], novelties: dict[int, float]
) -> None:
    pks = {each.memory.pk: each.digest for each in owed}
    kept = {row[:3]: row[3] for row in edges if row[0] in pks}
    names = [(each.memory.pk, *name) for each in owed for name in each.names]
    fetch(_CLEAR, {"ids": array(pks)})
    params = {
        "collection": collection_id,
        "ids": array(pks),
        "novelties": array(novelties.get(pk, "NULL") for pk in pks),
        "digests": array(pks.values()),
        "named": array(name[0] for name in names),
        "keys": array(name[1] for name in names),
        "are_links": array(name[2] for name in names),
        "sources": array(edge[0] for edge in kept),
        "targets": array(edge[1] for edge in kept),
        "kinds": text_array(edge[2] for edge in kept),
        "weights": array(kept.values()),
    }
    fetch(_INSERT, params)
