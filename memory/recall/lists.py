"""The two lists that candidates come from: by keyword and by meaning.

Each is first read from its index alone, and its memories are checked against the filters
afterwards. When that leaves too few, it is read again `strictly`: filtered before it is cut.
"""

from collections import Counter

import numpy as np

from memory.index.graph import graph_condition, graph_expression
from memory.index.layout import ORDINAL_BITS
from memory.index.tuning import POSTINGS_READ
from memory.ranking.keywords import KeywordStats
from memory.ranking.shortlist import NOTHING, Ranked, rank
from memory.ranking.vectors import cosines, sketch_bits
from memory.ranking.weights import LIST_LENGTH
from memory.reading.scope import Scope
from memory.recall.ground import Ground, SpaceState
from memory.sql import Packed, array, configure, fetch

_ORDINALS = (1 << ORDINAL_BITS) - 1
_POSTING = Packed(passage=("i8", "p.passage_id"), weight=("i2", "p.weight"))
_PASSES_FILTERS = f"""{{row}}.passage_id >> {ORDINAL_BITS} IN (
    SELECT m.id FROM memory_memory m WHERE {{scope}}
)"""

_POSTINGS = f"""
SELECT given.term, space.id, found.packed, CASE WHEN found.count = {POSTINGS_READ} THEN (
    SELECT share FROM memory_frequentterm f WHERE f.space_id = space.id AND f.term = given.term
) END
FROM unnest(%(spaces)s::int8[]) AS space(id), unnest(%(terms)s::int8[]) AS given(term), LATERAL (
    SELECT {_POSTING.sql} AS packed, count(*) FROM (
        SELECT passage_id, weight FROM memory_posting p
        WHERE p.space_id = space.id AND p.term = given.term AND {{place}}
        ORDER BY weight DESC, passage_id DESC LIMIT {POSTINGS_READ}
    ) AS p
) AS found WHERE found.count > 0
"""
_FILTERED_POSTINGS = f"""
SELECT p.term, {_POSTING.sql} FROM memory_posting p
WHERE p.space_id = ANY(%(spaces)s::int8[]) AND p.term = ANY(%(terms)s::int8[]) AND {_PASSES_FILTERS}
GROUP BY p.term
"""
_WITH_VECTORS = """
SELECT string_agg(int8send(near.passage_id), ''::bytea), string_agg(e.vector, ''::bytea)
FROM ({nearest}) AS near, LATERAL (
    SELECT vector FROM memory_encoding WHERE passage_id = near.passage_id OFFSET 0
) AS e
"""
_SCAN = f"""(
    SELECT passage_id FROM memory_sketch s
    WHERE s.space_id = ANY(%(scanned)s::int8[]) AND s.tag = %(tag)s AND {{place}}
    ORDER BY s.bits <~> %(bits)s::varbit, passage_id DESC LIMIT {LIST_LENGTH}
)"""
_WALK = f"""(
    SELECT passage_id FROM memory_sketch s WHERE {{space}} AND {{place}}
    ORDER BY {{bits}} <~> %(bits)s::varbit LIMIT {LIST_LENGTH}
)"""
_FILTERED_SCAN = f"""
SELECT memory_id << {ORDINAL_BITS} | (best & {_ORDINALS}) AS passage_id FROM (
    SELECT passage_id >> {ORDINAL_BITS} AS memory_id,
        min((bits <~> %(bits)s::varbit)::int8 << {ORDINAL_BITS} | (passage_id & {_ORDINALS})) best
    FROM memory_sketch s
    WHERE s.space_id = ANY(%(spaces)s::int8[]) AND s.tag = %(tag)s AND {_PASSES_FILTERS}
    GROUP BY 1 ORDER BY 2, 1 DESC LIMIT {LIST_LENGTH}
) AS each_memory
"""
_WIDE_WALK = f"SET LOCAL hnsw.ef_search = {LIST_LENGTH}"


def by_keyword(scope: Scope, ground: Ground) -> tuple[Ranked, KeywordStats]:
    keywords = ground.question.keywords
    terms = {term for keyword in keywords for term in keyword.terms}
    place = "true" if scope.collection is None else scope.place("p")
    rows = fetch(_POSTINGS.format(place=place), scope.params | {"terms": array(terms)})
    sizes = {space.pk: space.passages for space in ground.spaces}
    postings, counts = [], Counter[int]()
    for term, space_id, packed, share in rows:
        postings.append((term, _POSTING.read(packed)))
        counts[term] += max(len(postings[-1][1]), round((share or 0) * sizes[space_id]))
    stats = KeywordStats(keywords, counts, ground.passages)
    cut = any(len(each) == POSTINGS_READ for _, each in postings)
    return stats.rank(postings, most=LIST_LENGTH, cut=cut), stats


def by_keyword_strictly(scope: Scope, stats: KeywordStats) -> Ranked:
    sql = _FILTERED_POSTINGS.format(row="p", scope=scope.sql)
    rows = fetch(sql, scope.params | {"terms": array(stats.terms)})
    postings = [(term, _POSTING.read(packed)) for term, packed in rows]
    ranked = stats.rank(postings, most=1 << 31, cut=False)
    best_of_each = np.unique(ranked.memories, return_index=True)[1]
    return rank(ranked.passages[best_of_each], ranked.scores[best_of_each], most=LIST_LENGTH)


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


def _worth_walking(space: SpaceState, tag: int) -> bool:
    """A graph covers a whole space, so a lesser collection of it is quicker to scan."""
    return space.graph_tag == tag and space.passages > space.tuned_passages / 2


def _rescore(nearest: str, params: dict[str, object], vector: np.ndarray, tag: int) -> Ranked:
    params = params | {"tag": tag, "bits": sketch_bits(vector)}
    [(ids, vectors)] = fetch(_WITH_VECTORS.format(nearest=nearest), params)
    if ids is None:
        return NOTHING
    passages = np.frombuffer(ids, ">i8").astype(np.int64)
    return rank(
        passages, cosines(vectors, vector), most=LIST_LENGTH, cut=len(passages) >= LIST_LENGTH
    )
