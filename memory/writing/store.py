"""Locking collections, and loading and saving memory rows."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from psycopg.types.json import Jsonb

from core.ids import new_id
from memory.events import announce_rows
from memory.models import Collection, Memory, MemoryType, Status
from memory.reading.rows import iso
from memory.shapes import MemoryData
from memory.sql import Params, array, execute_many, fetch

_COLUMNS = [field.attname for field in Memory._meta.concrete_fields if not field.generated]
_TYPES = {"tags": "::text[]", "entities": "::text[]", "restated": "::timestamptz[]"}
_NAMES = ", ".join(f'"{column}"' for column in _COLUMNS)
_VALUES = ", ".join(f"%({column})s{_TYPES.get(column, '')}" for column in _COLUMNS)

_LOCK = """
SELECT id FROM memory_collection WHERE space_id = %(space)s AND name = %(name)s FOR NO KEY UPDATE
"""
_CREATE_COLLECTION = """
INSERT INTO memory_collection (uid, space_id, name, created_at)
VALUES (%(uid)s, %(space)s, %(name)s, now()) ON CONFLICT (space_id, name) DO NOTHING
"""
_RESERVE_IDS = """
SELECT nextval('memory_memory_id_seq') FROM generate_series(1, %(count)s::int4) ORDER BY 1
"""
_INSERT = f"INSERT INTO memory_memory ({_NAMES}) VALUES ({_VALUES})"
# These are set by statements of their own, perhaps after a row was loaded.
_SAVED = re.sub(r"%\((contested|copied|origin)\)s", r"\1", _VALUES)
_UPDATE = f"UPDATE memory_memory SET ({_NAMES}) = ({_SAVED}) WHERE id = %(id)s"
_RECORD_REVISION = """
WITH pending AS (
    INSERT INTO memory_pending (memory_id, collection_id) VALUES (%(id)s, %(collection_id)s)
)
INSERT INTO memory_revision
    (memory_id, known_from, known_until, reason, status, valid_from, valid_until, fields)
VALUES (
    %(id)s, %(revised_at)s, %(now)s, %(reason)s, %(status)s, %(valid_from)s, %(valid_until)s,
    %(fields)s
)
"""
# What a revision keeps beside the interval and status. The rest is derived, or is a tally.
_REVISED_FIELDS = MemoryData.__annotations__.keys() - {
    "status",
    "valid_from",
    "valid_until",
    "origin",
}


def lock_collections(space_id: int, names: Iterable[str]) -> dict[str, int]:
    """Lock collections, making those that are missing. One order for all prevents deadlock."""
    locked = {}
    for name in sorted(set(names)):
        params = {"space": space_id, "name": name}
        while not (found := fetch(_LOCK, params)):
            fetch(_CREATE_COLLECTION, params | {"uid": new_id()})
        locked[name] = found[0][0]
    return locked


def make_collection(space_id: int, name: str) -> Collection:
    """Find a collection or make it, without waiting for its lock."""
    while not (found := Collection.objects.filter(space_id=space_id, name=name).first()):
        fetch(_CREATE_COLLECTION, {"space": space_id, "name": name, "uid": new_id()})
    return found


def reserve_ids(count: int) -> list[int]:
    return [pk for (pk,) in fetch(_RESERVE_IDS, {"count": count})]


def load(where: str, **params: Any) -> list[Memory]:
    rows = fetch(f"SELECT {_NAMES} FROM memory_memory WHERE {where}", params)
    return [Memory.from_db("default", _COLUMNS, row) for row in rows]


def load_by_ids(ids: Iterable[int]) -> list[Memory]:
    return load("id = ANY(%(ids)s::int8[]) ORDER BY id", ids=array(ids))


def find_current(memory: Memory, column: str) -> Memory | None:
    """The other current memory of its collection that has its value in a unique column."""
    if (value := getattr(memory, column)) is None:
        return None
    where = f"collection_id = %(collection)s AND status = 'current' AND {column} = %(value)s"
    found = load(where, collection=memory.collection_id, value=value)
    return next((other for other in found if other.pk != memory.pk), None)


def find_copy(memory: Memory) -> Memory | None:
    return find_current(memory, "fingerprint")


def insert(memory: Memory) -> None:
    fetch(_INSERT, _row(memory))


def insert_many(memories: Iterable[Memory]) -> None:
    execute_many(_INSERT, map(_row, memories))


def save(memory: Memory) -> None:
    """Save without a revision: for tallies and derived columns."""
    fetch(_UPDATE, _row(memory))


def differences(memory: Memory, values: Params) -> dict[str, Any]:
    return {
        name: value for name, value in values.items() if not _same(getattr(memory, name), value)
    }


def revise(memory: Memory, values: Params, *, reason: str, now: datetime) -> bool:
    """Change a memory, keeping its earlier state as a revision. False if nothing differed."""
    changes = differences(memory, values)
    if not changes:
        return False
    if memory.impersonal and "impersonal" not in values and outdates_mark(changes):
        changes["impersonal"] = False
    earlier = {name: _as_json(getattr(memory, name)) for name in changes.keys() & _REVISED_FIELDS}
    now = max(now, memory.revised_at)
    fetch(_RECORD_REVISION, vars(memory) | {"now": now, "reason": reason, "fields": Jsonb(earlier)})
    for name, value in changes.items():
        setattr(memory, name, value)
    memory.revised_at = now
    save(memory)
    ended = changes.get("status") == Status.SUPERSEDED or changes.get("corrected_at")
    announce_rows("memory.superseded" if ended else "memory.updated", [memory])
    return True


def outdates_mark(changes: Params) -> bool:
    """`impersonal` was said of the words as they were, and is never said of an event."""
    return "text" in changes or "title" in changes or changes.get("type") == MemoryType.EPISODIC


def _same(one: Any, other: Any) -> bool:
    """Equality in which true is not 1, as in JSON."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[name], other[name]) for name in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _row(memory: Memory) -> dict[str, Any]:
    return vars(memory) | {"metadata": Jsonb(memory.metadata)}


def _as_json(value: Any) -> Any:
    return iso(value) if isinstance(value, datetime) else value
