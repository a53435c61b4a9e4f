"""Changing a memory in place: it keeps its id, and its earlier state becomes a revision."""

import copy
from typing import Any

from core.caller import Caller
from core.errors import Conflict
from memory.access import writable_collection
from memory.arguments import MemoryFields
from memory.index.analysis import Wording
from memory.index.indexer import Indexer, wording_of
from memory.index.rows import forget_speakers
from memory.index.traits import TRAITS, join_thread, set_traits
from memory.models import Memory, Status
from memory.writing import store, succession
from memory.writing.drafts import Draft, make_draft, values_for_update
from memory.writing.identity import IDENTITY_FIELDS, external_key, fingerprint
from memory.writing.session import Write, locate, open_memory

_INDEXED_FIELDS = frozenset({*Wording._fields, "entities", "type", "thread", "collection_id"})
_CURRENT = "collection_id = %(collection)s AND status = 'current' AND "


def update_memory(*, caller: Caller, uid: str, fields: MemoryFields) -> list[str]:
    """Returns the kinds of secret that were redacted."""
    draft = make_draft(fields)
    moving = "collection" in fields.model_fields_set
    destination = [writable_collection(caller, fields.collection)] if moving else []
    indexer = Indexer(caller.space.pk)
    if reworded := {name: draft.given[name] for name in Wording._fields if name in draft.given}:
        found = store.load_by_ids([locate(caller, uid)[0]])
        indexer.prepare(wording_of(memory)._replace(**reworded) for memory in found)
    with open_memory(caller, uid, indexer=indexer, also=destination) as (write, memory):
        require_current(memory)
        if moving:
            draft.given["collection_id"] = write.collections[destination[0]]
        apply_update(write, memory, draft)
    return draft.redacted


def pin_memory(*, caller: Caller, uid: str, pinned: bool) -> None:
    with open_memory(caller, uid) as (write, memory):
        write.revise(memory, "pinned" if pinned else "unpinned", pinned=pinned)


def record_feedback(*, caller: Caller, uid: str, helpful: bool) -> Memory:
    with open_memory(caller, uid) as (_, memory):
        memory.helpful += helpful
        memory.unhelpful += not helpful
        store.save(memory)
    return memory


def require_current(memory: Memory) -> None:
    if memory.status != Status.CURRENT:
        raise Conflict(
            f"The memory {memory.uid} is no longer the current version, and history is not edited. "
            "Change the version that replaced it."
        )


def find_copy(memory: Memory) -> Memory | None:
    return _find(memory, "fingerprint = %(value)s", memory.fingerprint)


def find_external(memory: Memory) -> Memory | None:
    if memory.external_key is None:
        return None
    return _find(memory, "external_key = %(value)s", memory.external_key)


def apply_update(write: Write, memory: Memory, draft: Draft) -> tuple[bool, list[Memory]]:
    """Returns whether anything changed, and what the memory superseded by taking a used key."""
    changes = store.differences(memory, values_for_update(draft, memory, write.now))
    if not changes:
        return False, []
    before = copy.copy(memory)
    after = _with_derived_fields(memory, changes)
    _refuse_collision(after)
    superseded = []
    if after.key is not None and (holder := _find(after, "key = %(value)s", after.key)):
        succession.supersede(write, succession.Rival(holder, succession.SAME_KEY), after, write.now)
        superseded.append(holder)
    write.revise(
        memory, "updated", **{name: getattr(after, name) for name in _SAVED | changes.keys()}
    )
    if changes.keys() & _INDEXED_FIELDS:
        write.indexer.stage(memory, indexed_in=before.collection_id)
    if "valid_from" in changes:
        _move_predecessors_ends(write, memory)
    if "collection_id" in changes:
        _bring_versions(write, memory)
    if changes.keys() & {"author", "collection_id"}:
        forget_speakers(before.collection_id, [before.author])
    return True, superseded


_SAVED = frozenset(
    {*TRAITS, "slot", "position", "fingerprint", "external_key", "valid_until", "lineage"}
)


def _find(memory: Memory, condition: str, value: object) -> Memory | None:
    found = store.load(_CURRENT + condition, collection=memory.collection_id, value=value)
    return next((other for other in found if other.pk != memory.pk), None)


def _with_derived_fields(memory: Memory, changes: dict[str, Any]) -> Memory:
    after = copy.copy(memory)
    for name, value in changes.items():
        setattr(after, name, value)
    after.valid_until = after.stated_until
    after.external_key = external_key(after.source, after.external_id)
    set_traits(after)
    if changes.keys() & IDENTITY_FIELDS:
        after.fingerprint = fingerprint(after)
    if changes.keys() & {"thread", "source", "collection_id"}:
        join_thread(after)
    return after


def _refuse_collision(memory: Memory) -> None:
    if other := find_external(memory):
        raise Conflict(f"The memory {other.uid} already has that external_id in that source.")
    if other := find_copy(memory):
        raise Conflict(f"That change would make it a duplicate of the memory {other.uid}.")


def _move_predecessors_ends(write: Write, memory: Memory) -> None:
    for earlier in store.load("successor_id = %(id)s AND corrected_at IS NULL", id=memory.pk):
        write.revise(earlier, "successor moved", **succession.end_at(earlier, memory.valid_from))


def _bring_versions(write: Write, memory: Memory) -> None:
    """A memory's history moves with it, so that it is read and erased with it."""
    where = "lineage = %(lineage)s AND collection_id <> %(collection)s AND status <> 'current'"
    for version in store.load(where, lineage=memory.lineage, collection=memory.collection_id):
        left = version.collection_id
        version.collection_id = memory.collection_id
        join_thread(version)
        store.save(version)
        write.indexer.stage(version, indexed_in=left)
        forget_speakers(left, [version.author])
