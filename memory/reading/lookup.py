"""One memory, by id or by key."""

from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from memory.access import no_such_memory
from memory.arguments import Filters
from memory.models import DEFAULT_COLLECTION
from memory.reading.rows import select_memories
from memory.reading.scope import scope_of
from memory.shapes import MemoryData


def get_by_id(caller: Caller, uid: str, *, collection: str | None = None) -> MemoryData:
    scope = scope_of(caller, Filters(collection=collection))
    for memory in select_memories(scope.where("m.uid = %(uid)s", uid=uid)).values():
        return memory
    raise no_such_memory(uid)


def get_by_key(caller: Caller, key: str, *, collection: str | None) -> MemoryData:
    """Without a collection: the default one's memory, or else the only one under that key."""
    scope = scope_of(caller, Filters(spaces=[caller.space.uid], collection=collection)).holding()
    by_key = "m.key = %(key)s AND m.collection_id IN (SELECT id FROM memory_collection c WHERE {})"
    scope = scope.where(by_key.format("c.space_id = %(own)s"), key=key, own=caller.space.pk)
    found = {memory["collection"]: memory for memory in select_memories(scope).values()}
    if not found:
        raise NotFound(f"No current memory has the key {key!r}.")
    if len(found) > 1 and DEFAULT_COLLECTION not in found:
        names = ", ".join(map(repr, sorted(found)[:10]))
        raise InvalidArgument(f"That key is used in several collections ({names}). Name one.")
    return found.get(DEFAULT_COLLECTION) or next(iter(found.values()))
