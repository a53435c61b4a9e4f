"""Adding memories. A batch ends as the same adds would one by one, but is stored whole or not."""

from collections import Counter
from collections.abc import Sequence

from core.caller import Caller
from core.errors import Conflict, FerneryError, InvalidArgument
from core.ids import new_id
from memory.access import writable_collection
from memory.arguments import NewMemory
from memory.index.indexer import Indexer
from memory.models import Memory, Status
from memory.shapes import Added
from memory.writing import store, succession
from memory.writing.drafts import Draft, make_draft, values_for_new
from memory.writing.identity import external_key, fingerprint, normalise
from memory.writing.repeats import absorb, overlaps
from memory.writing.session import Write, locate, open_write
from memory.writing.succession import Rival
from memory.writing.updating import apply_update, find_copy, find_external


def add_memories(
    *, caller: Caller, items: Sequence[NewMemory], transcript: bool = False
) -> list[Added]:
    """In a `transcript`, the same words said twice are two messages and not a duplicate."""
    drafts = [make_draft(item) for item in items]
    if transcript:
        _number_occurrences(drafts)
    collections = [writable_collection(caller, item.collection) for item in items]
    indexer = Indexer(caller.space.pk)
    indexer.prepare(draft.wording for draft in drafts)
    results = []
    with open_write(indexer, collections) as write:
        write.reserve(len(items))
        for index, (item, draft, name) in enumerate(zip(items, drafts, collections, strict=True)):
            try:
                named = [_named_rival(caller, uid, name) for uid in set(item.supersedes or ())]
                results.append(_add(write, draft, write.collections[name], named))
            except FerneryError as error:
                if len(items) > 1:
                    raise type(error)(f"Item {index}: {error} Nothing was stored.") from None
                raise
    for result in results:
        result["warnings"] = write.warnings
    return results


def _number_occurrences(drafts: list[Draft]) -> None:
    seen = Counter[tuple[object, ...]]()
    for draft in drafts:
        said = (normalise(draft.wording.text), draft.wording.author, draft.given.get("at"))
        draft.occurrence = seen[said]
        seen[said] += 1


def _named_rival(caller: Caller, uid: str, collection: str) -> int:
    pk, held_in = locate(caller, uid)
    if held_in != collection:
        raise InvalidArgument(
            f"The memory {uid} is in the collection {held_in!r}. "
            "A memory can supersede only those in its own collection."
        )
    return pk


def _add(write: Write, draft: Draft, collection_id: int, named: list[int]) -> Added:
    new = _new_memory(write, draft, collection_id)
    named_before = store.load_by_ids(named) if named else []
    if known := find_external(new):
        changed, superseded = apply_update(write, known, draft)
        memory, status = known, "updated" if changed else "duplicate"
    else:
        memory, status, superseded = _store(write, new, named)
    for old in named_before:
        if old.pk != memory.pk and old.pk not in [each.pk for each in superseded]:
            superseded += _supersede_named(write, old, memory, new)
    return Added(
        id=memory.uid,
        status=status,
        superseded=[each.uid for each in superseded],
        why={},
        conflicts=[],
        flagged=[],
        redacted=draft.redacted,
        warnings=[],
    )


def _new_memory(write: Write, draft: Draft, collection_id: int) -> Memory:
    uid = new_id()
    memory = Memory(
        id=write.next_id(),
        uid=uid,
        lineage=uid,
        space_id=write.indexer.space_id,
        collection_id=collection_id,
        recorded_at=write.now,
        revised_at=write.now,
        **values_for_new(draft, write.now),
    )
    memory.fingerprint = fingerprint(memory, occurrence=draft.occurrence)
    memory.external_key = external_key(memory.source, memory.external_id)
    return memory


def _store(write: Write, new: Memory, named: list[int]) -> tuple[Memory, str, list[Memory]]:
    """Store a memory, or fold it into its copy. Gives that memory, a status, and what it ended."""
    copy = find_copy(new)
    rivals = [
        rival
        for rival in succession.rivals_by_key(new)
        if not (copy and rival.memory.pk == copy.pk)
    ]
    # What the caller names as replaced ends now, even if it began later than its replacement.
    for rival in [each for each in rivals if each.memory.pk in named]:
        rivals.remove(rival)
        succession.supersede(write, rival, copy or new, new.valid_from)
    if copy is None:
        return new, "created", succession.place(write, new, rivals)

    between = succession.first_after(rivals, new.valid_from)
    if overlaps(copy, new) and not (between and between.memory.valid_from <= copy.valid_from):
        began = copy.valid_from
        status = absorb(write, copy, new)
        closed = succession.close_earlier(write, copy, rivals) if copy.valid_from < began else []
        return copy, status, [rival.memory for rival in closed]

    # The same words for another stretch of time: each stretch is a memory of its own.
    return (
        new,
        "created",
        succession.place(write, new, [*rivals, Rival(copy, succession.SAID_AGAIN)]),
    )


def _supersede_named(write: Write, named: Memory, memory: Memory, new: Memory) -> list[Memory]:
    [old] = store.load_by_ids([named.pk])
    if old.successor_id == memory.pk:
        return [old]
    if old.status != Status.CURRENT:
        raise Conflict(
            f"The memory {old.uid} has already been superseded. Supersede its current version."
        )
    succession.supersede(write, Rival(old, succession.CALLER_SAID), memory, new.valid_from)
    return [old]
