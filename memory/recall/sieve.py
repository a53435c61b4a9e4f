"""Finding what passes a recall's filters, without reading the cards."""

from functools import cached_property
from typing import Any

import numpy as np

from memory import sql
from memory.index.layout import ORDINAL_BITS
from memory.ranking.arrays import look_up
from memory.ranking.shortlist import Ranked
from memory.reading.rows import rows_by
from memory.reading.scope import Scope
from memory.recall import depths

_ID = sql.Packed(id=("i8", "m.id"))
_AMONG = f"SELECT {_ID.sql} FROM {rows_by('id', 'ids')} WHERE {{scope}}"
_FIRST = f"""
SELECT {_ID.sql} FROM (SELECT m.id FROM memory_memory m WHERE {{scope}} LIMIT %(most)s) AS m
"""
_PASSES = f"passage_id >> {ORDINAL_BITS} IN (SELECT m.id FROM memory_memory m WHERE {{}})"
_IS_MEMBER = "memory_id = ANY(%(members)s::int8[])"


class Sieve:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.share = 1.0
        """Of the last list that fell short, the part that passed."""

    @property
    def is_fine(self) -> bool:
        """Whether so few memories pass that all of them are to be compared."""
        return self.share < depths.LEAST_SHARE and self.members is not None

    @cached_property
    def members(self) -> np.ndarray | None:
        """Every memory that passes, in order; None if there are many."""
        with sql.free_plans():
            ids = self._ids(_FIRST, most=depths.FEW_MEMORIES + 1)
        return ids if len(ids) <= depths.FEW_MEMORIES else None

    def sift(self, ranked: Ranked) -> Ranked:
        """What passes, of as much of a list as is worth trying."""
        if self.is_fine:
            ids = self.members
        else:
            ranked = ranked.top(max(depths.sifted(self.share), depths.WIDEST_WALK))
            ids = self._ids(_AMONG, ids=sql.array(np.unique(ranked.memories)))
        assert ids is not None
        return ranked.only(look_up(ranked.memories, ids)[0])

    def fetch(self, query: str, params: dict[str, Any]) -> list[Any]:
        """Run a query on index rows, whose `{condition}` keeps it to those that pass."""
        params = self._scope.params | params
        if self.members is not None:
            params["members"] = sql.array(self.members)
        with sql.free_plans():
            condition = _PASSES.format(self._scope.sql) if self.members is None else _IS_MEMBER
            return sql.fetch(query.format(condition=condition), params)

    def _ids(self, query: str, **params: object) -> np.ndarray:
        [(packed,)] = sql.fetch(query.format(scope=self._scope.sql), self._scope.params | params)
        return np.sort(_ID.read(packed)["id"])
