"""One memory, by id or by key."""

from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from memory.access import no_such_memory
from memory.arguments import Filters
from memory.models import DEFAULT_COLLECTION
from memory.reading.history import version_at
from memory.reading.rows import iso, select_memories
from memory.reading.scope import scope_of
from memory.shapes import MemoryData


def get_by_id(caller: Caller, uid: str, filters: Filters | None = None) -> MemoryData:
    """With `as_of`, the version of it that held then."""
    scope = scope_of(caller, filters).with_structures()
    for pk, memory in select_memories(scope.where("m.uid = %(uid)s", uid=uid)).items():
        if held := version_at(scope, pk) if scope.is_dated else memory:
            return held
        raise NotFound(f"No version of the memory {uid} held at {iso(scope.as_of)}.")
    raise no_such_memory(uid)


def get_by_key(caller: Caller, key: str, filters: Filters) -> MemoryData:
    """Without a collection: the default one's memory, or else the only one under that key."""
    scope = scope_of(caller, filters).holding()
    by_key = "m.key = %(key)s AND m.collection_id IN (SELECT id FROM memory_collection c WHERE {})"
    scope = scope.where(by_key.format("c.space_id = %(own)s"), key=key, own=caller.space.pk)
    found = {memory["collection"]: memory for memory in select_memories(scope).values()}
    if not found:
        raise NotFound(f"No current memory has the key {key!r}.")
    if len(found) > 1 and DEFAULT_COLLECTION not in found:
        names = ", ".join(map(repr, sorted(found)[:10]))
        raise InvalidArgument(f"That key is used in several collections ({names}). Name one.")
    return found.get(DEFAULT_COLLECTION) or next(iter(found.values()))
