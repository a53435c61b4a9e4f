"""The two lists that candidates come from: by keyword and by meaning.

Each is first read from its index alone, and its memories are checked against the filters
afterwards. When that leaves too few, it is read again `strictly`: filtered before it is cut.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from memory.index.graph import graph_condition, graph_expression
from memory.index.layout import ORDINAL_BITS
from memory.index.tuning import POSTINGS_READ
from memory.ranking.keywords import KeywordStats
from memory.ranking.shortlist import NOTHING, Ranked, rank
from memory.ranking.vectors import sketch_bits
from memory.ranking.weights import LIST_LENGTH
from memory.reading.scope import Scope
from memory.recall.ground import Ground, SpaceState
from memory.sql import Packed, array, configure, fetch

_ORDINALS = (1 << ORDINAL_BITS) - 1
# In a space of up to this many passages, hardly a term has more postings than a recall reads.
_READ_WHOLE = 4 * POSTINGS_READ
_POSTING = Packed(passage=("i8", "p.passage_id"), weight=("i2", "p.weight"))
_PASSES_FILTERS = f"""{{row}}.passage_id >> {ORDINAL_BITS} IN (
    SELECT m.id FROM memory_memory m WHERE {{scope}}
)"""

_POSTINGS = f"""
SELECT given.term, space.id, found.packed, CASE WHEN found.count = {POSTINGS_READ} THEN (
    SELECT share FROM memory_frequentterm f WHERE f.space_id = space.id AND f.term = given.term
) END
FROM unnest(%(large)s::int8[]) AS space(id), unnest(%(terms)s::int8[]) AS given(term), LATERAL (
    SELECT {_POSTING.sql} AS packed, count(*) FROM (
        SELECT passage_id, weight FROM memory_posting p
        WHERE p.space_id = space.id AND p.term = given.term AND {{place}}
        ORDER BY weight DESC, passage_id DESC LIMIT {POSTINGS_READ}
    ) AS p
) AS found WHERE found.count > 0
"""
# One pass through the index, where a search for each space and term would cost more than the rows.
_ALL_POSTINGS = f"""
SELECT p.term, {_POSTING.sql} FROM memory_posting p
WHERE p.space_id = ANY(%(small)s::int8[]) AND p.term = ANY(%(terms)s::int8[]) AND {{place}}
GROUP BY p.term
"""
_FILTERED_POSTINGS = f"""
SELECT p.term, {_POSTING.sql} FROM memory_posting p
WHERE p.space_id = ANY(%(spaces)s::int8[]) AND p.term = ANY(%(terms)s::int8[]) AND {_PASSES_FILTERS}
GROUP BY p.term
"""
_SKETCHES = """
SELECT string_agg(int8send(passage_id) || varbit_send(bits), ''::bytea), count(*) FROM ({rows}) AS s
"""
_EVERY = """
SELECT passage_id, bits FROM memory_sketch s
WHERE s.space_id = ANY(%(spaces)s::int8[]) AND s.tag = %(tag)s AND {place}
"""
_SCAN = f"""(
    SELECT passage_id, bits FROM memory_sketch s
    WHERE s.space_id = ANY(%(scanned)s::int8[]) AND s.tag = %(tag)s AND {{place}}
    ORDER BY s.bits <~> %(bits)s::varbit, passage_id DESC LIMIT {LIST_LENGTH}
)"""
_WALK = f"""(
    SELECT passage_id, bits FROM memory_sketch s WHERE {{space}} AND {{place}}
    ORDER BY {{bits}} <~> %(bits)s::varbit LIMIT {LIST_LENGTH}
)"""
_FILTERED_SCAN = f"""
SELECT s.passage_id, s.bits FROM (
    SELECT passage_id >> {ORDINAL_BITS} AS memory_id,
        min((bits <~> %(bits)s::varbit)::int8 << {ORDINAL_BITS} | (passage_id & {_ORDINALS})) best
    FROM memory_sketch s
    WHERE s.space_id = ANY(%(spaces)s::int8[]) AND s.tag = %(tag)s AND {_PASSES_FILTERS}
    GROUP BY 1 ORDER BY 2, 1 DESC LIMIT {LIST_LENGTH}
) AS near JOIN memory_sketch s USING (memory_id)
WHERE s.passage_id & {_ORDINALS} = near.best & {_ORDINALS} AND s.tag = %(tag)s
"""
_WIDE_WALK = f"SET LOCAL hnsw.ef_search = {LIST_LENGTH}"


class Sketches(NamedTuple):
    tag: int
    passages: np.ndarray
    bits: np.ndarray

    def by_meaning(self, vector: np.ndarray) -> Ranked:
        """Ranked by the cosine between the question's vector, as floats, and each one's signs."""
        if not len(self.passages):
            return NOTHING
        cosines = (2 * (self.bits[:, : len(vector)] @ vector) - vector.sum()) / len(vector) ** 0.5
        return rank(self.passages, cosines, most=len(cosines))


def by_keyword(scope: Scope, ground: Ground) -> tuple[Ranked, KeywordStats]:
    """Every passage among the best postings of the question's terms."""
    keywords = ground.question.keywords
    terms = {term for keyword in keywords for term in keyword.terms}
    place = "true" if scope.collection is None else scope.place("p")
    sizes = {space.pk: space.passages for space in ground.spaces}
    small = {pk for pk, size in sizes.items() if size <= _READ_WHOLE and len(sizes) > 1}
    large = sizes.keys() - small
    params = scope.params | {"terms": array(terms), "small": array(small), "large": array(large)}
    postings, counts = [], Counter[int]()
    for term, space_id, packed, share in (
        fetch(_POSTINGS.format(place=place), params) if large else ()
    ):
        postings.append((term, _POSTING.read(packed)))
        counts[term] += max(len(postings[-1][1]), round((share or 0) * sizes[space_id]))
    cut = any(len(each) == POSTINGS_READ for _, each in postings)
    for term, packed in fetch(_ALL_POSTINGS.format(place=place), params) if small else ():
        postings.append((term, _POSTING.read(packed)))
        counts[term] += len(postings[-1][1])
    stats = KeywordStats(keywords, counts, ground.passages)
    return stats.rank(postings, cut=cut), stats


def by_keyword_strictly(scope: Scope, stats: KeywordStats) -> Ranked:
    sql = _FILTERED_POSTINGS.format(row="p", scope=scope.sql)
    rows = fetch(sql, scope.params | {"terms": array(stats.terms)})
    postings = [(term, _POSTING.read(packed)) for term, packed in rows]
    return stats.rank(postings, cut=False).top_memories(LIST_LENGTH)


def by_meaning(scope: Scope, ground: Ground, vector: np.ndarray, tag: int) -> Ranked:
    walked = [space for space in ground.spaces if _worth_walking(space, tag)]
    scanned = [space.pk for space in ground.spaces if space not in walked]
    place = "true" if scope.collection is None else scope.place("s")
    bits = graph_expression(len(sketch_bits(vector)[1:]) * 4)
    searches = [_SCAN.format(place=place)] if scanned else []
    for space in walked:
        searches.append(_WALK.format(space=graph_condition(space.pk, tag), place=place, bits=bits))
    if walked:
        configure(_WIDE_WALK)
    params = scope.params | {"scanned": array(scanned)}
    ranked = _rescore(" UNION ALL ".join(searches), params, vector, tag)
    return ranked._replace(cut=ranked.cut or bool(walked))


def by_meaning_strictly(scope: Scope, vector: np.ndarray, tag: int) -> Ranked:
    return _rescore(_FILTERED_SCAN.format(row="s", scope=scope.sql), scope.params, vector, tag)


def all_sketches(scope: Scope, tag: int) -> Sketches:
    """For a scope so small that it is quicker to read ahead than to search afterwards."""
    place = "true" if scope.collection is None else scope.place("s")
    return _read_sketches(_EVERY.format(place=place), scope.params, tag)


def _worth_walking(space: SpaceState, tag: int) -> bool:
    """A graph covers a whole space, so a lesser collection of it is quicker to scan."""
    return space.graph_tag == tag and space.passages > space.tuned_passages / 2


def _rescore(nearest: str, params: dict[str, object], vector: np.ndarray, tag: int) -> Ranked:
    ranked = _read_sketches(nearest, params | {"bits": sketch_bits(vector)}, tag).by_meaning(vector)
    return ranked._replace(cut=len(ranked.passages) >= LIST_LENGTH)


def _read_sketches(rows: str, params: dict[str, object], tag: int) -> Sketches:
    [(packed, count)] = fetch(_SKETCHES.format(rows=rows), params | {"tag": tag})
    if not count:
        return Sketches(tag, NOTHING.passages, np.empty((0, 0)))
    # Postgres sends the number of bits before them.
    sent = np.frombuffer(
        packed, [("id", ">i8"), ("", ">i4"), ("bits", "u1", len(packed) // count - 12)]
    )
    signs = np.unpackbits(sent["bits"], axis=1).astype(np.float32)
    return Sketches(tag, sent["id"].astype(np.int64), signs)
