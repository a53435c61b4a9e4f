"""Counts of what a caller can see."""

from collections import Counter

from memory import runtime, sql
from memory.models import UNFINISHED, Chore, Job, MemoryType
from memory.ranking.vectors import tag_of
from memory.reading.scope import Scope
from memory.shapes import Stats

_COUNTS = """
SELECT c.name, m.type, m.status, m.holds, m.count, m.pinned FROM (
    SELECT m.collection_id, m.type, {status} AS status, {holds} AS holds,
        count(*) AS count, count(*) FILTER (WHERE m.pinned) AS pinned
    FROM memory_memory m WHERE {scope} GROUP BY 1, 2, 3, 4
) AS m JOIN memory_collection c ON c.id = m.collection_id ORDER BY 1
"""
_PASSAGES = """
SELECT coalesce(sum(passage_count), 0)::int8, (
    SELECT count(*) FROM memory_sketch s WHERE {sketches} AND s.tag = coalesce(%(tag)s::int4, s.tag)
) FROM (SELECT *, id AS collection_id FROM memory_collection) AS c WHERE {collections}
"""


def count_memories(scope: Scope) -> Stats:
    scope = scope.with_structures("kinds" in scope.params)
    types = Counter(dict.fromkeys(MemoryType.values, 0))
    collections, statuses, pinned = Counter[str](), Counter[str](), 0
    space_ids = [space.pk for space in scope.spaces]
    with sql.snapshot(), sql.free_plans():
        query = _COUNTS.format(scope=scope.sql, status=scope.status, holds=scope.holds())
        rows = sql.fetch(query, scope.params)
        passages, unembedded = _count_passages(scope)
        pending_jobs = Chore.objects.filter(space__in=space_ids).count()
        pending_jobs += Job.objects.filter(space__in=space_ids, status__in=UNFINISHED).count()
    for collection, memory_type, status, holds, count, pins in rows:
        statuses[status] += count
        if holds:
            types[memory_type] += count
            collections[collection] += count
            pinned += pins
    embedder = runtime.embedder()
    return Stats(
        memories=types.total(),
        types=dict(types),
        collections=dict(collections),
        statuses=dict(statuses),
        pinned=pinned,
        passages=passages,
        embedder=embedder.name if embedder else None,
        unembedded=unembedded if embedder else 0,
        pending_jobs=pending_jobs,
    )


def count_by_space(scope: Scope) -> dict[int, int]:
    """For each space's primary key, what `count_memories` would give as `memories`."""
    scope = scope.holding()
    query = f"SELECT m.space_id, count(*) FROM memory_memory m WHERE {scope.sql} GROUP BY 1"
    with sql.snapshot(), sql.free_plans():
        counted = dict(sql.fetch(query, scope.params))
    return {space.pk: counted.get(space.pk, 0) for space in scope.spaces}


def _count_passages(scope: Scope) -> tuple[int, int]:
    """All passages, and those with no vectors from the embedder now in use."""
    query = _PASSAGES.format(sketches=scope.place("s"), collections=scope.place("c"))
    label = runtime.last_label()
    [(passages, embedded)] = sql.fetch(query, scope.params | {"tag": label and tag_of(label)})
    return passages, passages - embedded
