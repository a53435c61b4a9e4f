"""From rows to the memories that callers are shown."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, cast

from django.conf import settings
from psycopg.rows import dict_row

from memory.reading.scope import Scope
from memory.shapes import MemoryData
from memory.sql import array, fetch

_DERIVED = {
    "id": "m.uid",
    "space": "m.space_id",
    "owner": "NULL",
    "outdated": """CASE WHEN m.origin IS NOT NULL
        THEN (SELECT min(outdated) FROM memory_copy WHERE memory_id = m.id) END""",
    "collection": "(SELECT name FROM memory_collection WHERE id = m.collection_id)",
    "attachments": """(
        SELECT json_agg(json_build_object(
            'id', a.uid, 'name', a.name, 'media_type', b.media_type, 'size', b.size,
            'sha256', lower(b.sha256), 'stored', b.stored
        ) ORDER BY a.id)
        FROM memory_attachment a, LATERAL (
            SELECT * FROM memory_blob WHERE id = a.blob_id OFFSET 0
        ) AS b WHERE a.memory_id = m.id
    )""",
}
_EARLIER_FIELDS = """
SELECT memory_id, fields FROM memory_revision
WHERE memory_id = ANY(%(pks)s::int8[]) AND known_until > %(now)s ORDER BY id DESC
"""
_COLUMNS: dict[bool, str] = {}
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
    sql = f"SELECT m.id AS pk, {_columns(scope)} FROM memory_memory m WHERE {scope.sql} {order}"
    return _present(scope, fetch(sql, scope.params, rows=dict_row))


def memories_by_pk(scope: Scope, pks: Iterable[int]) -> dict[int, MemoryData]:
    sql = f"SELECT m.id AS pk, {_columns(scope)} FROM {rows_by('id', 'pks')} WHERE {scope.sql}"
    return _present(scope, fetch(sql, scope.params | {"pks": array(pks)}, rows=dict_row))


def rows_by(column: str, param: str) -> str:
    """Memory rows named `m`, looked up one by one. OFFSET keeps the planner to that one index."""
    return f"""unnest(%({param})s::int8[]) AS given(value), LATERAL (
        SELECT * FROM memory_memory WHERE {column} = given.value OFFSET 0
    ) AS m"""


def _columns(scope: Scope) -> str:
    if scope.looks_back not in _COLUMNS:
        derived = _DERIVED | {name: scope.column(name) for name in ("valid_from", "valid_until")}
        derived["status"] = scope.status
        _COLUMNS[scope.looks_back] = ", ".join(
            f'{derived.get(name, f"m.{name}")} AS "{name}"' for name in MemoryData.__annotations__
        )
    return _COLUMNS[scope.looks_back]


def _present(scope: Scope, rows: list[dict[str, Any]]) -> dict[int, MemoryData]:
    space_ids = dict(scope.spaces)
    for row in rows:
        row["owner"] = scope.owners.get(row["space"])
        row["space"] = space_ids[row["space"]]
        for name in _TIMES:
            row[name] = row[name] and iso(row[name])
        row["attachments"] = row["attachments"] or []
        for each in row["attachments"]:
            url = f"{settings.PUBLIC_URL}/api/v1/attachments/{each['id']}"
            each["url"] = url if each.pop("stored") else None
    memories = {row.pop("pk"): row for row in rows}
    if scope.looks_back:
        for pk, fields in fetch(_EARLIER_FIELDS, {"pks": array(memories), "now": scope.now}):
            memories[pk].update(fields)
    return cast(dict[int, MemoryData], memories)
