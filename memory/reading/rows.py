"""From rows to the memories that callers are shown."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, cast

from psycopg.rows import dict_row

from memory.reading.scope import Scope
from memory.shapes import MemoryData
from memory.sql import array, fetch

# A memory that is to be superseded at a later date is current until then.
STATUS = """CASE
    WHEN m.hidden IS NOT NULL THEN m.hidden
    WHEN m.corrected_at IS NOT NULL OR m.valid_until = m.valid_from THEN 'superseded'
    WHEN coalesce(m.valid_until > %(as_of)s, true) THEN 'current'
    WHEN m.status = 'superseded' THEN 'superseded'
    ELSE 'expired'
END"""

_DERIVED = {
    "id": "m.uid",
    "space": "m.space_id",
    "collection": "(SELECT name FROM memory_collection WHERE id = m.collection_id)",
    "status": STATUS,
}
_COLUMNS = ", ".join(
    f'{_DERIVED.get(name, f"m.{name}")} AS "{name}"' for name in MemoryData.__annotations__
)
_TIMES = (
    "verified_at",
    "at",
    "valid_from",
    "valid_until",
    "recorded_at",
    "about_from",
    "about_until",
)


def iso(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def select_memories(scope: Scope, order: str = "") -> dict[int, MemoryData]:
    """The memories of a scope, by primary key. `order` may end with a LIMIT."""
    sql = f"SELECT m.id AS pk, {_COLUMNS} FROM memory_memory m WHERE {scope.sql} {order}"
    return _present(scope, fetch(sql, scope.params, rows=dict_row))


def memories_by_pk(scope: Scope, pks: Iterable[int]) -> dict[int, MemoryData]:
    sql = f"SELECT m.id AS pk, {_COLUMNS} FROM {rows_by('id', 'pks')} WHERE {scope.sql}"
    return _present(scope, fetch(sql, scope.params | {"pks": array(pks)}, rows=dict_row))


def rows_by(column: str, param: str) -> str:
    """Memory rows named `m`, looked up one by one. OFFSET keeps the planner to that one index."""
    return f"""unnest(%({param})s::int8[]) AS given(value), LATERAL (
        SELECT * FROM memory_memory WHERE {column} = given.value OFFSET 0
    ) AS m"""


def _present(scope: Scope, rows: list[dict[str, Any]]) -> dict[int, MemoryData]:
    space_ids = dict(scope.spaces)
    for row in rows:
        row["space"] = space_ids[row["space"]]
        for name in _TIMES:
            row[name] = row[name] and iso(row[name])
    return {row.pop("pk"): cast(MemoryData, row) for row in rows}
