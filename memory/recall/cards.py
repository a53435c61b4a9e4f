"""Cards: the numbers that ranking needs about a memory. Only memories in scope get one."""

import numpy as np

from memory.index.layout import ENTITY_WEIGHT, ORDINAL_BITS
from memory.index.traits import midnight
from memory.ranking.dates import NEVER
from memory.ranking.question import Question
from memory.ranking.threads import NO_SLOT
from memory.reading.rows import rows_by
from memory.reading.scope import Scope
from memory.recall.ground import telling_end
from memory.sql import Packed, array, fetch

_MOST_DATED = 100
# A name that more memories than this share says little about any two of them.
_MOST_LINKED = 8


def _day(column: str) -> tuple[str, str]:
    return "i4", f"coalesce(m.{column}::date - date '2000-01-01', {NEVER + 1})"


_CARD = Packed(
    id=("i8", "m.id"),
    slot=("i8", f"coalesce(m.slot, '{NO_SLOT}'::int8)"),
    position=("i4", "m.position"),
    words=("i4", "m.words"),
    passages=("i4", "m.passages"),
    new_terms=("i2", "m.new_terms"),
    names=("i2", "m.names"),
    asking=("f4", "m.asking::float4"),
    tells_time=("i4", "m.tells_time::int4"),
    message=("i4", "(m.type = 'episodic' AND m.slot IS NOT NULL)::int4"),
    named=(
        "i4",
        "coalesce((m.author = ANY(%(authors)s::text[]))::int4"
        " + (m.author = ANY(%(first_authors)s::text[]))::int4, 0)",
    ),
    said=_day("at"),
    about_from=_day("about_from"),
    about_until=_day("about_until"),
    pinned=("i4", "m.pinned::int4"),
    importance=("f4", "coalesce(m.importance - 0.5, 0)::float4"),
    feedback=(
        "f4",
        "((m.helpful - m.unhelpful) / (m.helpful + m.unhelpful + 2.0::float4))::float4",
    ),
    inferred=("i4", "(m.evidence = 'inferred')::int4"),
)

_BY_ID = f"SELECT {_CARD.sql} FROM {rows_by('id', 'ids')} WHERE {{scope}}"
_BY_SLOT = f"SELECT {_CARD.sql} FROM {rows_by('slot', 'slots')} WHERE {{scope}}"
_DATED = f"""
SELECT DISTINCT dated.id
FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[], %(told)s::timestamptz[])
    AS period(start, stop, told),
unnest(%(spaces)s::int8[]) AS space(id), LATERAL ((
    SELECT m.id FROM memory_memory m
    WHERE m.space_id = space.id AND m.at >= period.start AND m.at < period.told AND {{scope}}
    ORDER BY m.at, m.id LIMIT {_MOST_DATED}
) UNION ALL (
    SELECT m.id FROM memory_memory m
    WHERE m.space_id = space.id AND m.about_from < period.stop
        AND m.about_from > period.start - interval '32 days' AND m.about_until > period.start
        AND {{scope}}
    ORDER BY m.about_from DESC LIMIT {_MOST_DATED}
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


def fetch_cards(
    scope: Scope, question: Question, ids: np.ndarray, slots: np.ndarray | None = None
) -> np.ndarray:
    sql = _BY_ID if slots is None else f"{_BY_ID} UNION ALL {_BY_SLOT}"
    params = {
        "ids": array(ids),
        "slots": array(() if slots is None else slots),
        "authors": question.authors,
        "first_authors": question.first_authors,
    }
    rows = fetch(sql.format(scope=scope.sql), scope.params | params)
    return _CARD.read(b"".join(packed or b"" for (packed,) in rows))


def merge_cards(*parts: np.ndarray) -> np.ndarray:
    """One card a memory, in order of id."""
    cards = np.frombuffer(b"".join(part.tobytes() for part in parts), parts[0].dtype)
    return cards.take(np.unique(cards["id"], return_index=True)[1])


def dated_ids(scope: Scope, question: Question) -> list[int]:
    if not question.periods:
        return []
    params = {
        "starts": [midnight(period.start) for period in question.periods],
        "ends": [midnight(period.end) for period in question.periods],
        "told": [midnight(telling_end(period)) for period in question.periods],
    }
    return [pk for (pk,) in fetch(_DATED.format(scope=scope.sql), scope.params | params)]


def linked_ids(seeds: dict[int, float]) -> dict[int, float]:
    """Memories that share a rare entity with a seed, each with a share of that seed's strength."""
    links: dict[int, float] = {}
    for seed, ids in fetch(_LINKED, {"seeds": array(seeds)}):
        for pk in ids:
            if pk != seed:
                links[pk] = max(links.get(pk, 0), seeds[seed] / (len(ids) - 1))
    return links
