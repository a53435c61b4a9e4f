"""Keeping a recall to the leaves that a descent of the topic tree reaches."""

import numpy as np

from memory.pending import Stage
from memory.reading.rows import rows_by
from memory.reading.scope import Scope
from memory.recall.meaning import Meaning
from memory.sql import array, fetch
from memory.tree.descending import descend

_WIDENING = 4
_MOST_UNPLACED = 5000

_START = """
SELECT t.id FROM memory_topic t
WHERE {place} AND t.tag = %(tag)s AND t.parent_id IS NULL AND {types}
"""
_GIVEN = """
SELECT t.id FROM memory_topic t
WHERE t.id = ANY(%(topics_given)s::int8[]) AND t.tag = %(tag)s AND {place}
"""
_REACHED = f"""
SELECT memory_id FROM memory_placement WHERE topic_id = ANY(%(leaves)s::int8[])
UNION (
    SELECT memory_id FROM memory_pending
    WHERE stage = {Stage.PLACE.value} AND collection_id = ANY(ARRAY(
        SELECT id FROM (SELECT id, id AS collection_id, space_id FROM memory_collection) AS c
        WHERE {{place}}
    )) LIMIT {_MOST_UNPLACED}
)
"""
_PASSING = f"SELECT m.id FROM {rows_by('id', 'pks')} WHERE {{scope}}"


def within_beam(scope: Scope, meaning: Meaning | None, *, beam: int, wanted: int) -> Scope:
    """With what waits to be placed. The beam widens rather than give a short answer."""
    if meaning is None:
        return scope
    start, vector = _start(scope, meaning.tag), np.array([meaning.embedding.vector])
    reached = -1
    while start:
        [leaves] = descend(start, vector, beam=beam)
        if len(leaves) == reached:
            break
        params = scope.params | {"leaves": array(leaves)}
        pks = [pk for (pk,) in fetch(_REACHED.format(place=scope.place("c")), params)]
        passing = fetch(_PASSING.format(scope=scope.sql), scope.params | {"pks": array(pks)})
        if len(passing) >= wanted:
            in_beam = array(pk for (pk,) in passing)
            return scope.where("m.id = ANY(%(in_beam)s::int8[])", in_beam=in_beam)
        beam, reached = beam * _WIDENING, len(leaves)
    return scope


def _start(scope: Scope, tag: int) -> list[int]:
    """The topics that the scope keeps to, or else the tops of its trees."""
    params, place = scope.params | {"tag": tag}, scope.place("t")
    rows = fetch(_GIVEN.format(place=place), params) if "topics_given" in params else []
    if "topics_given" not in params or params["topics_types"]:
        named = next((name for name in ("topics_types", "types") if params.get(name)), None)
        types = f"t.type = ANY(%({named})s)" if named else "true"
        rows += fetch(_START.format(place=place, types=types), params)
    return [pk for (pk,) in rows]
