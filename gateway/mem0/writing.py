"""Adding, changing and erasing, through the tools wherever there is one."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from core import registry
from core.caller import Caller
from core.errors import InvalidArgument
from gateway.mem0.arguments import Add, Selection, Update
from gateway.mem0.filters import moment
from gateway.mem0.reading import Row, own_id, rows_of, selected
from memory import mem0_scopes, sql
from memory.models import Collection, Memory
from memory.writing.deleting import erase_collection, erase_memories

_THREAD = "mem0"


def add(caller: Caller, asked: Add) -> list[Row]:
    """With `infer`, the user's messages are events for consolidation. Without, all are facts."""
    shared: Row = {"collection": _collection(asked), "metadata": asked.metadata}
    shared |= {"tags": asked.categories} | _times(asked.timestamp, asked.expiration_date)
    if asked.infer:
        shared |= {"type": "episodic", "kind": "message", "thread": _THREAD}
    items = [
        shared | {"text": each.content, "author": each.author or each.role or "user"}
        for each in asked.messages
        if each.content.strip()
        and (each.role in (None, "user") if asked.infer else each.role != "system")
    ]
    if not items:
        return []
    results = registry.call(caller, "memory_add_many", {"items": items}).data["results"]
    events = [(each["id"], "ADD" if each["status"] == "created" else "NONE") for each in results]
    if "read" in caller.capabilities:
        events += [(uid, "DELETE") for each in results for uid in each["superseded"]]
    shown = Memory.objects.filter(uid__in=[uid for uid, _ in events])
    texts = dict(shown.values_list("uid", "text"))
    return [
        {"id": uid, "event": event, "memory": texts.get(uid), "data": {"memory": texts.get(uid)}}
        for uid, event in events
    ]


def update(caller: Caller, given_id: str, asked: Update) -> Row:
    changes: Row = asked.model_dump(include={"text", "metadata"}, exclude_none=True)
    uid = own_id(caller, given_id)
    began = Memory.objects.filter(uid=uid).values_list("valid_from", flat=True).first()
    changes |= _times(asked.timestamp, asked.expiration_date, began)
    if "expiration_date" in asked.model_fields_set and asked.expiration_date is None:
        changes["valid_until"] = None
    if not changes:
        raise InvalidArgument("Give text, metadata, timestamp or expiration_date.")
    [row] = rows_of([registry.call(caller, "memory_update", {"id": uid, **changes}).data])
    return row | {"text": row["memory"]}


def delete(caller: Caller, given_ids: list[str]) -> None:
    registry.call(caller, "memory_delete", {"ids": [own_id(caller, each) for each in given_ids]})


@transaction.atomic
def delete_all(caller: Caller, asked: Selection) -> int:
    """A collection that this leaves empty goes too, since its name holds the ids."""
    scope = selected(caller, asked).with_structures()
    rows = sql.fetch(
        f"SELECT id, collection_id FROM memory_memory m WHERE {scope.sql}", scope.params
    )
    erased = erase_memories(Memory.objects.filter(pk__in=[pk for pk, _ in rows]))
    touched = Collection.objects.filter(pk__in={collection for _, collection in rows})
    for collection in touched.filter(memories=None, decisions=None).order_by("name"):
        erase_collection(collection)
    return erased


def _collection(asked: Add) -> str:
    flat = dict(asked.filters)
    joined = flat.pop("AND") if isinstance(flat.get("AND"), list) else []
    given: Row = {}
    for inner in (flat, *joined, asked.entities):
        for entity, value in (inner if isinstance(inner, dict) else {"AND": inner}).items():
            if given.setdefault(entity, value) != value:
                raise InvalidArgument("An id is given twice, with two values. Give it once.")
    if other := given.keys() - set(mem0_scopes.ENTITIES):
        raise InvalidArgument(f"filters: an add takes only ids there, and not {min(other)[:60]!r}.")
    name = mem0_scopes.collection_of(given)
    if name == mem0_scopes.PREFIX:
        raise InvalidArgument("Give at least one of user_id, agent_id, app_id and run_id.")
    return name


def _times(timestamp: Any, end: datetime | None, began: datetime | None = None) -> Row:
    """In mem0 a memory shows whatever its timestamp, and may be given an end that has passed."""
    times: Row = {} if timestamp is None else {"at": moment(timestamp, "timestamp")}
    start = min(times.get("at", began or timezone.now()), timezone.now())
    if end is not None:
        times["valid_until"] = end
    if end is not None and end <= start:
        times["valid_from"] = end - timedelta(seconds=1)
    elif "at" in times:
        times["valid_from"] = start
    return times
