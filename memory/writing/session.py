"""One write: a transaction that holds its collections' locks and keeps the index in step."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.utils import timezone

from core import hooks
from core.caller import Caller
from core.errors import Conflict, Forbidden
from core.ids import new_id
from core.watching import call_notes
from memory import sql
from memory.access import no_such_memory
from memory.events import announce_rows
from memory.index.indexer import Indexer
from memory.index.traits import join_thread, set_traits
from memory.index.upkeep import index_state, labels_of, request_upkeep
from memory.models import Hidden, Memory, Status
from memory.writing import room, store

_LOCATE = """
SELECT m.id, m.space_id, c.name FROM memory_memory m
JOIN memory_collection c ON c.id = m.collection_id WHERE m.uid = %(uid)s
"""


@dataclass(slots=True)
class Write:
    indexer: Indexer
    collections: dict[str, int]
    now: datetime
    """Taken once the locks are held, so that a collection's writes are recorded in order."""
    growth: int = 0
    """How many more memories take room than before."""
    created: int = 0
    _spare_ids: list[int] = field(default_factory=list)
    _unannounced: list[Memory] = field(default_factory=list)
    _changes: list[tuple[int, str, int | None]] = field(default_factory=list)

    def reserve(self, count: int) -> None:
        self._spare_ids = store.reserve_ids(count)[::-1]

    def next_id(self) -> int:
        if not self._spare_ids:
            self.reserve(1)
        return self._spare_ids.pop()

    def new_memory(self, collection_id: int, **values: Any) -> Memory:
        """The first of its lineage, not yet stored."""
        uid = new_id()
        place = {"space_id": self.indexer.space_id, "collection_id": collection_id}
        times = {"recorded_at": self.now, "revised_at": self.now}
        return Memory(id=self.next_id(), uid=uid, lineage=uid, **place, **times, **values)

    def create(self, memory: Memory, *, in_place: bool = False) -> None:
        """`in_place` keeps the place in a thread that it took over from another version."""
        set_traits(memory)
        memory.copied = False
        if not in_place:
            join_thread(memory)
            memory.new_terms = self.indexer.count_new_terms(memory)
        store.insert(memory)
        self._unannounced.append(memory)
        self.created += 1
        self.growth += room.takes_room(memory)
        self.indexer.stage(memory)

    def revise(self, memory: Memory, reason: str, **values: object) -> bool:
        before = copy.copy(memory) if memory.copied or memory.origin else None
        took_room = room.takes_room(memory)
        changed = store.revise(memory, values, reason=reason, now=self.now)
        self.growth += room.takes_room(memory) - took_room
        if before and (what := _what_happened(before, memory)):
            ended = what in ("corrected", "superseded")
            self._changes.append((memory.pk, what, memory.successor_id if ended else None))
        return changed

    def flush(self) -> None:
        """Index what has been staged, and tell of new memories and of changes to copied ones."""
        if self.indexer.has_staged:
            state = index_state(self.indexer.space_id)
            request_upkeep(self.indexer.space_id, state, labels_of(self.indexer.flush()))
        announce_rows("memory.created", self._unannounced)
        self._unannounced.clear()
        while self._changes:
            change = self._changes.pop(0)
            for listener in hooks.memory_changed:
                with sql.free_plans():
                    listener(*change)

    @property
    def warnings(self) -> list[str]:
        if self.indexer.problem is None:
            return []
        return [f"Stored, but found only by keyword until it is embedded: {self.indexer.problem}"]


def _what_happened(before: Memory, after: Memory) -> str | None:
    if after.corrected_at and not before.corrected_at:
        return "corrected"
    was_current, is_current = (each.status == Status.CURRENT for each in (before, after))
    if was_current != is_current:
        return "superseded" if was_current else "restored"
    was_dismissed, is_dismissed = (each.hidden == Hidden.DISMISSED for each in (before, after))
    if was_dismissed != is_dismissed:
        return "dismissed" if is_dismissed else "restored"
    return "updated" if before.text != after.text else None


@contextmanager
def open_write(indexer: Indexer, collections: Iterable[str]) -> Iterator[Write]:
    with sql.writing():
        locked = store.lock_collections(indexer.space_id, collections)
        write = Write(indexer, locked, timezone.now())
        yield write
        write.flush()
        room.admit(indexer.space_id, write.growth)
    if write.created and (notes := call_notes()) is not None:
        notes["written"] = notes.get("written", 0) + write.created


def locate(caller: Caller, uid: str) -> tuple[int, str]:
    """The primary key and collection of a memory that the caller may change."""
    for pk, space_id, collection in sql.fetch(_LOCATE, {"uid": uid}):
        if caller.collection not in (None, collection):
            break
        if space_id == caller.space.pk:
            return pk, collection
        if any(space.pk == space_id for space in caller.shared):
            raise Forbidden("That memory is in a space that you may read but not change.")
    raise no_such_memory(uid)


@contextmanager
def open_memory(
    caller: Caller, uid: str, *, indexer: Indexer | None = None, also: Iterable[str] = ()
) -> Iterator[tuple[Write, Memory]]:
    """A write to one memory, loaded under its collection's lock and those of `also`."""
    pk, collection = locate(caller, uid)
    with open_write(indexer or Indexer(caller.space.pk), [collection, *also]) as write:
        found = store.load_by_ids([pk])
        if not found:
            raise no_such_memory(uid)
        if found[0].collection_id not in write.collections.values():
            raise Conflict("That memory was moved to another collection just now. Try again.")
        yield write, found[0]
