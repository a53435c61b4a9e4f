"""Which memories an export holds. Only their primary keys are kept in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from memory.bundles.paths import FileNames
from memory.reading.scope import Scope
from memory.sql import Packed, array, fetch

AT_ONCE = 200

_IDS = Packed(id=("i8", "m.id"))
_LINKED = """
WITH given AS (SELECT id, lineage, successor_id FROM memory_memory WHERE id = ANY(%(pks)s::int8[]))
SELECT {ids} FROM memory_memory m WHERE {place} AND id IN (
    SELECT id FROM memory_memory WHERE lineage IN (SELECT lineage FROM given)
    UNION SELECT id FROM memory_memory WHERE successor_id IN (SELECT id FROM given)
    UNION SELECT successor_id FROM given
)
"""
_SOURCES = """
SELECT name FROM (
    SELECT source AS name, 0 AS turn, id FROM memory_memory m WHERE {place}
    UNION ALL SELECT s.name, 1, s.id FROM memory_source s, LATERAL (
        SELECT id AS collection_id, space_id FROM memory_collection WHERE id = s.collection_id
    ) AS m WHERE {place}
    UNION ALL SELECT r.fields ->> 'source', 2, r.id
    FROM memory_revision r JOIN memory_memory m ON m.id = r.memory_id WHERE {place}
) AS named WHERE name IS NOT NULL GROUP BY name ORDER BY min(turn), min(id)
"""


@dataclass(frozen=True, slots=True)
class Selection:
    scope: Scope
    """Without the filters, other than the collection."""
    own_space: int
    pks: np.ndarray
    """Ascending: the order in which the memories were stored."""
    is_whole: bool
    """Whether it is all of a space or collection."""
    names: FileNames
    media: bool
    advance: Callable[[float], None]
    warn: Callable[[str], None]

    def ref(self, pk: int | None) -> int | None:
        """A memory's place, from 1, or None if it was not selected."""
        place = int(self.pks.searchsorted(pk or 0))
        return place + 1 if place < len(self.pks) and self.pks[place] == pk else None

    def batches(self, pks: np.ndarray | None = None, *, shown: bool = False) -> Iterator[list[int]]:
        """`shown` is for the pass that the job's progress follows."""
        pks = self.pks if pks is None else pks
        for first in range(0, len(pks), AT_ONCE):
            self.advance(first / len(pks) if shown else 0)
            yield pks[first : first + AT_ONCE].tolist()


def chosen_pks(scope: Scope) -> np.ndarray:
    return _pks(f"SELECT {_IDS.sql} FROM memory_memory m WHERE {scope.sql}", scope.params)


def with_history(scope: Scope, pks: np.ndarray) -> np.ndarray:
    """With their other versions, and all that they superseded or were superseded by."""
    statement, found = _LINKED.format(ids=_IDS.sql, place=scope.place("m")), pks
    while len(found):
        found = np.setdiff1d(_pks(statement, scope.params | {"pks": array(found)}), pks)
        pks = np.union1d(pks, found)
    return pks


def file_names(scope: Scope) -> FileNames:
    """Filters are ignored, so that a file has the same name in each part that is exported."""
    rows = fetch(_SOURCES.format(place=scope.place("m")), scope.params)
    return FileNames(name for (name,) in rows)


def _pks(statement: str, params: dict[str, object]) -> np.ndarray:
    [(packed,)] = fetch(statement, params)
    return np.sort(_IDS.read(packed)["id"])
