"""Memories that can matter without being in either list: by their date, or by a shared name."""

from memory.index.layout import ENTITY_WEIGHT, ORDINAL_BITS
from memory.index.traits import midnight
from memory.ranking.question import Question
from memory.ranking.shortlist import Ranked
from memory.reading.scope import Scope
from memory.recall.ground import telling_end
from memory.sql import array, fetch

_MOST_DATED = 100
# A name that more memories than this share says little about any two of them.
_MOST_LINKED = 8

_DATED = f"""
SELECT DISTINCT dated.id
FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[], %(told)s::timestamptz[])
    AS period(start, stop, told),
LATERAL ((
    SELECT said.id FROM unnest(%(spaces)s::int8[]) AS space(id), LATERAL (
        SELECT m.id, m.at FROM memory_memory m
        WHERE m.space_id = space.id AND m.at >= period.start AND m.at < period.told AND {{scope}}
        ORDER BY m.at, m.id LIMIT {_MOST_DATED}
    ) AS said ORDER BY said.at, said.id LIMIT {_MOST_DATED}
) UNION ALL (
    SELECT about.id FROM unnest(%(spaces)s::int8[]) AS space(id), LATERAL (
        SELECT m.id, m.about_from FROM memory_memory m
        WHERE m.space_id = space.id AND m.about_from < period.stop
            AND m.about_from > period.start - interval '32 days' AND m.about_until > period.start
            AND {{scope}}
        ORDER BY m.about_from DESC LIMIT {_MOST_DATED}
    ) AS about ORDER BY about.about_from DESC LIMIT {_MOST_DATED}
)) AS dated
"""
_LINKED = f"""
SELECT seed.id, shared.ids FROM unnest(%(seeds)s::int8[]) AS seed(id), LATERAL (
    SELECT space_id, collection_id, term FROM memory_posting
    WHERE memory_id = seed.id AND weight = {ENTITY_WEIGHT} OFFSET 0
) AS entity, LATERAL (
    SELECT array_agg(passage_id >> {ORDINAL_BITS}) AS ids FROM (
        SELECT passage_id FROM memory_posting p
        WHERE p.space_id = entity.space_id AND p.term = entity.term
            AND p.collection_id = entity.collection_id
        LIMIT {_MOST_LINKED + 1}
    ) AS some_of_them
) AS shared WHERE cardinality(shared.ids) BETWEEN 2 AND {_MOST_LINKED}
"""


def dated_ids(scope: Scope, question: Question) -> list[int]:
    if not question.periods:
        return []
    params = {
        "starts": [midnight(period.start) for period in question.periods],
        "ends": [midnight(period.end) for period in question.periods],
        "told": [midnight(telling_end(period)) for period in question.periods],
    }
    return [pk for (pk,) in fetch(_DATED.format(scope=scope.sql), scope.params | params)]


def linked_ids(best: Ranked) -> dict[int, float]:
    """Memories that share a rare entity with one of the best, each with a share of its strength."""
    strengths = best.scores / best.scores.max(initial=1e-9)
    seeds = dict(zip(best.memories.tolist()[::-1], strengths.tolist()[::-1], strict=True))
    links: dict[int, float] = {}
    for seed, ids in fetch(_LINKED, {"seeds": array(seeds)}) if seeds else ():
        for pk in ids:
            if pk != seed:
                links[pk] = max(links.get(pk, 0), seeds[seed] / (len(ids) - 1))
    return links
