"""The list of candidates by keyword.

It is first read from its index alone, and its memories are checked against the filters afterwards.
When too few pass, it is read again `strictly`: filtered before it is cut.
"""

from collections import Counter

import numpy as np

from memory.index.tuning import POSTINGS_READ
from memory.ranking.keywords import KeywordStats, Postings
from memory.ranking.shortlist import Ranked
from memory.ranking.weights import LIST_LENGTH
from memory.reading.scope import Scope
from memory.recall import depths
from memory.recall.ground import Ground
from memory.recall.sieve import Sieve
from memory.sql import array, fetch

# In a space of up to this many passages, hardly a term has more postings than a recall reads.
_READ_WHOLE = 4 * POSTINGS_READ
# A posting travels as one number, since a recall in a large space reads many thousands.
_WEIGHT_BITS = 12
_POSTING = f"p.passage_id << {_WEIGHT_BITS} | p.weight"
_ARRAY_HEADER_BYTES = 20
_ELEMENT = np.dtype([("length", ">i4"), ("value", ">i8")])

_BEST = f"""
SELECT given.term, space.id, array_send(found.postings),
    CASE WHEN cardinality(found.postings) = space.depth THEN (
        SELECT share FROM memory_frequentterm f WHERE f.space_id = space.id AND f.term = given.term
    ) END
FROM unnest(%(large)s::int8[], %(depths)s::int8[]) AS space(id, depth),
unnest(%(terms)s::int8[]) AS given(term), LATERAL (
    SELECT ARRAY(
        SELECT {_POSTING} FROM memory_posting p
        WHERE p.space_id = space.id AND p.term = given.term AND {{place}}
        ORDER BY weight DESC, passage_id DESC LIMIT space.depth
    ) AS postings OFFSET 0
) AS found WHERE cardinality(found.postings) > 0
"""
# One pass through the index, where a search for each space and term would cost more than the rows.
_ALL = f"""
SELECT p.term, array_send(array_agg({_POSTING})) FROM memory_posting p
WHERE p.space_id = ANY(%(among)s::int8[]) AND p.term = ANY(%(terms)s::int8[]) AND {{condition}}
GROUP BY p.term
"""


def by_keyword(scope: Scope, ground: Ground) -> tuple[Ranked, KeywordStats]:
    """Every passage among the best postings of the question's terms."""
    keywords = ground.question.keywords
    terms = {term for keyword in keywords for term in keyword.terms}
    place = "true" if scope.collection is None else scope.place("p")
    sizes = {space.pk: space.passages for space in ground.spaces}
    small = {pk for pk, size in sizes.items() if size <= _READ_WHOLE and len(sizes) > 1}
    large = {pk: depths.postings(sizes[pk], len(keywords)) for pk in sizes if pk not in small}
    params = scope.params | {"terms": array(terms), "among": array(small), "large": array(large)}
    params["depths"] = array(large.values())
    lists, counts, cut = [], Counter[int](), False
    for term, space_id, packed, share in fetch(_BEST.format(place=place), params) if large else ():
        lists.append(read := _read(term, packed))
        counts[term] += max(len(read.passages), round((share or 0) * sizes[space_id]))
        cut |= len(read.passages) == large[space_id]
    for term, packed in fetch(_ALL.format(condition=place), params) if small else ():
        lists.append(read := _read(term, packed))
        counts[term] += len(read.passages)
    stats = KeywordStats(keywords, counts, ground.passages)
    return stats.rank(lists, cut=cut), stats


def by_keyword_strictly(scope: Scope, stats: KeywordStats, sieve: Sieve) -> Ranked:
    params = {"terms": array(stats.terms), "among": scope.params["spaces"]}
    lists = [_read(term, packed) for term, packed in sieve.fetch(_ALL, params)]
    return stats.rank(lists, cut=False).top_memories(LIST_LENGTH)


def _read(term: int, packed: bytes) -> Postings:
    values = np.frombuffer(packed, _ELEMENT, offset=_ARRAY_HEADER_BYTES)["value"].astype(np.int64)
    return Postings(term, values >> _WEIGHT_BITS, values & (1 << _WEIGHT_BITS) - 1)
