"""The list of candidates by meaning. It is filtered as the list by keyword is."""

from typing import NamedTuple

import numpy as np

from memory.index.graph import graph_condition, graph_expression
from memory.index.layout import ORDINAL_BITS
from memory.ranking.shortlist import NOTHING, Ranked, rank
from memory.ranking.vectors import sketch_bits
from memory.ranking.weights import LIST_LENGTH
from memory.reading.scope import Scope
from memory.recall import depths
from memory.recall.ground import Ground, SpaceState
from memory.recall.sieve import Sieve
from memory.sql import array, configure, fetch

_ORDINALS = (1 << ORDINAL_BITS) - 1
_SKETCHES = """
SELECT string_agg(int8send(passage_id) || varbit_send(bits), ''::bytea), count(*) FROM ({rows}) AS s
"""
_EVERY = """
SELECT passage_id, bits FROM memory_sketch s
WHERE s.space_id = ANY(%(spaces)s::int8[]) AND s.tag = %(tag)s AND {place}
"""
_SCAN = """(
    SELECT passage_id, bits FROM memory_sketch s
    WHERE s.space_id = ANY(%(scanned)s::int8[]) AND s.tag = %(tag)s AND {place}
    ORDER BY s.bits <~> %(bits)s::varbit, passage_id DESC LIMIT %(most)s
)"""
_WALK = """(
    SELECT passage_id, bits FROM memory_sketch s WHERE {space} AND {place}
    ORDER BY {bits} <~> %(bits)s::varbit LIMIT %(most)s
)"""
_FILTERED_SCAN = f"""
SELECT s.passage_id, s.bits FROM (
    SELECT passage_id >> {ORDINAL_BITS} AS memory_id,
        min((bits <~> %(bits)s::varbit)::int8 << {ORDINAL_BITS} | (passage_id & {_ORDINALS})) best
    FROM memory_sketch s
    WHERE s.space_id = ANY(%(spaces)s::int8[]) AND s.tag = %(tag)s AND {{condition}}
    GROUP BY 1 ORDER BY 2, 1 DESC LIMIT %(most)s
) AS near JOIN memory_sketch s USING (memory_id)
WHERE s.passage_id & {_ORDINALS} = near.best & {_ORDINALS} AND s.tag = %(tag)s
"""
_WIDE_WALK = "SET LOCAL hnsw.ef_search = {:d}; SET LOCAL hnsw.iterative_scan = relaxed_order"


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


def by_meaning(scope: Scope, ground: Ground, vector: np.ndarray, tag: int, most: int) -> Ranked:
    walked = [space for space in ground.spaces if _worth_walking(space, tag)]
    scanned = [space.pk for space in ground.spaces if space not in walked]
    place = "true" if scope.collection is None else scope.place("s")
    bits = graph_expression(len(sketch_bits(vector)[1:]) * 4)
    searches = [_SCAN.format(place=place)] if scanned else []
    for space in walked:
        searches.append(_WALK.format(space=graph_condition(space.pk, tag), place=place, bits=bits))
    if walked:
        configure(_WIDE_WALK.format(min(most, depths.WIDEST_WALK)))
    params = scope.params | {"scanned": array(scanned), "most": most, "bits": sketch_bits(vector)}
    ranked = _read_sketches(" UNION ALL ".join(searches), params, tag).by_meaning(vector)
    return ranked._replace(cut=len(ranked.passages) >= most or bool(walked))


def by_meaning_strictly(vector: np.ndarray, tag: int, sieve: Sieve) -> Ranked:
    # If many pass and the index met few of them, they lie far off, where signs tell least.
    most = depths.MOST_SIFTED if sieve.members is None else depths.sketches(len(sieve.members))
    params = {"most": most, "tag": tag, "bits": sketch_bits(vector)}
    [row] = sieve.fetch(_SKETCHES.format(rows=_FILTERED_SCAN), params)
    return (
        _unpack(tag, *row).by_meaning(vector).top(LIST_LENGTH)._replace(cut=row[1] >= LIST_LENGTH)
    )


def all_sketches(scope: Scope, tag: int) -> Sketches:
    """For a scope so small that it is quicker to read ahead than to search afterwards."""
    place = "true" if scope.collection is None else scope.place("s")
    return _read_sketches(_EVERY.format(place=place), scope.params, tag)


def _worth_walking(space: SpaceState, tag: int) -> bool:
    """A graph covers a whole space, so a lesser collection of it is quicker to scan."""
    return space.graph_tag == tag and space.passages > space.tuned_passages / 2


def _read_sketches(rows: str, params: dict[str, object], tag: int) -> Sketches:
    [row] = fetch(_SKETCHES.format(rows=rows), params | {"tag": tag})
    return _unpack(tag, *row)


def _unpack(tag: int, packed: bytes, count: int) -> Sketches:
    if not count:
        return Sketches(tag, NOTHING.passages, np.empty((0, 0)))
    # Postgres sends the number of bits before them.
    sent = np.frombuffer(
        packed, [("id", ">i8"), ("", ">i4"), ("bits", "u1", len(packed) // count - 12)]
    )
    signs = np.unpackbits(sent["bits"], axis=1).astype(np.float32)
    return Sketches(tag, sent["id"].astype(np.int64), signs)
