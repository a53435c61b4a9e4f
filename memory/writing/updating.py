"""Changing a memory in place: it keeps its id, and its earlier state becomes a revision."""

import copy
from datetime import datetime
from typing import Any

from core.caller import Caller
from core.errors import Conflict
from memory.access import writable_collection
from memory.arguments import MemoryFields
from memory.conflicts.settling import reconsider
from memory.files.attachments import replace_attachments
from memory.files.given import store_given
from memory.graph.use import count_vote
from memory.index.analysis import Wording
from memory.index.indexer import Indexer, wording_of
from memory.index.rows import forget_speakers
from memory.index.traits import TRAITS, join_thread, set_traits
from memory.models import Memory, Status
from memory.writing import store, succession
from memory.writing.drafts import Draft, make_draft, values_for_update
from memory.writing.identity import IDENTITY_FIELDS, fingerprint, own_external_key
from memory.writing.marking import check_mark
from memory.writing.session import Write, locate, open_memory

_INDEXED_FIELDS = frozenset(
    {*Wording._fields, "entities", "type", "kind", "page", "thread", "collection_id"}
)


def update_memory(*, caller: Caller, uid: str, fields: MemoryFields) -> list[str]:
    """Returns the kinds of secret that were redacted."""
    draft = make_draft(fields)
    moving = "collection" in fields.model_fields_set
    destination = [writable_collection(caller, fields.collection)] if moving else []
    if fields.attachments:
        locate(caller, uid)  # Nothing is stored for a memory that is not the caller's.
    [draft.files] = store_given(caller, [fields])
    indexer = Indexer(caller.space.pk)
    if reworded := {name: draft.given[name] for name in Wording._fields if name in draft.given}:
        found = store.load_by_ids([locate(caller, uid)[0]])
        indexer.prepare(wording_of(memory)._replace(**reworded) for memory in found)
    with open_memory(caller, uid, indexer=indexer, also=destination) as (write, memory):
        require_current(memory, write.now, lapsed_too=True)
        if moving:
            draft.given["collection_id"] = write.collections[destination[0]]
        apply_update(write, memory, draft)
    return draft.redacted


def pin_memory(*, caller: Caller, uid: str, pinned: bool) -> None:
    with open_memory(caller, uid) as (write, memory):
        write.revise(memory, "pinned" if pinned else "unpinned", pinned=pinned)


def record_feedback(*, caller: Caller, uid: str, helpful: bool) -> Memory:
    with open_memory(caller, uid) as (write, memory):
        count_vote(memory, helpful=helpful, now=write.now)
        store.save(memory)
    return memory


def require_current(memory: Memory, now: datetime, *, lapsed_too: bool) -> None:
    """`lapsed_too` lets through a memory whose stated end has passed, with nothing after it."""
    if not memory.passages:
        raise Conflict(
            f"The {memory.kind} {memory.uid} is made from other memories, and follows them. "
            "Change those, or dismiss it."
        )
    holds = memory.valid_until is None or memory.valid_until > max(now, memory.valid_from)
    if memory.corrected_at or not (holds or (lapsed_too and memory.status == Status.CURRENT)):
        raise Conflict(
            f"The memory {memory.uid} is no longer the current version, and history is not edited. "
            "memory_history shows what replaced it."
        )


def apply_update(write: Write, memory: Memory, draft: Draft) -> tuple[bool, list[Memory]]:
    """Returns whether anything changed, and what the memory superseded by taking a used key."""
    changed, superseded = _update_fields(write, memory, draft)
    if draft.files is not None:
        changed |= replace_attachments(memory.pk, draft.files)
    return changed, superseded


def _update_fields(write: Write, memory: Memory, draft: Draft) -> tuple[bool, list[Memory]]:
    changes = store.differences(memory, values_for_update(draft, memory, write.now))
    if not changes:
        return False, []
    before = copy.copy(memory)
    after = _with_derived_fields(memory, changes)
    if draft.given.get("impersonal"):
        check_mark(after)
        changes["impersonal"] = True  # Said again, so that it holds for a new text too.
    superseded = []
    if after.status == Status.CURRENT:
        _refuse_collision(after)
    elif changes.keys() & {"key", "collection_id", "valid_from"}:
        raise Conflict("A later version is already set to follow it. Change or delete that first.")
    if after.status == Status.CURRENT and (holder := store.find_current(after, "key")):
        rival = succession.Rival(holder, succession.SAME_KEY)
        succession.supersede(write, rival, after, max(write.now, after.valid_from))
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
    if changes.keys() & {"text", "type", "collection_id"}:
        reconsider(write, memory)
    return True, superseded


_SAVED = frozenset(
    {*TRAITS, "slot", "position", "fingerprint", "external_key", "valid_until", "lineage"}
)


def _with_derived_fields(memory: Memory, changes: dict[str, Any]) -> Memory:
    after = copy.copy(memory)
    for name, value in changes.items():
        setattr(after, name, value)
    followed_at = None if memory.status == Status.CURRENT else memory.valid_until
    after.valid_until = min(filter(None, (after.stated_until, followed_at)), default=None)
    after.external_key = own_external_key(after)
    set_traits(after)
    if changes.keys() & IDENTITY_FIELDS:
        after.fingerprint = fingerprint(after)
    if changes.keys() & {"thread", "source", "collection_id"}:
        join_thread(after)
    return after


def _refuse_collision(memory: Memory) -> None:
    if other := store.find_current(memory, "external_key"):
        raise Conflict(f"The memory {other.uid} already has that external_id in that source.")
    if (other := store.find_copy(memory)) and memory.thread is not None:
        memory.fingerprint = fingerprint(memory, unique=True)
    elif other:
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
