"""Copying a memory into another space, where it belongs to the receiver and keeps its origin."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core import limits
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from memory.access import no_such_memory, writable_collection
from memory.conflicts.finding import Related, related_by_wording
from memory.conflicts.raising import raise_conflicts
from memory.files.attachments import NamedBlob, attach, files_of
from memory.files.blobs import copy_blob
from memory.index.claims import DERIVED_AS
from memory.index.indexer import Indexer, wording_of
from memory.labels import INSTALLED
from memory.models import ANONYMOUS, Collection, Copy, Memory, Status
from memory.shapes import Added
from memory.writing import store, succession
from memory.writing.identity import fingerprint, text_key
from memory.writing.origins import roots_of
from memory.writing.outcome import Outcome, report
from memory.writing.repeats import absorb, overlaps
from memory.writing.session import Write, open_write

# Not its thread, which would name a private conversation, nor the giver's pin and votes.
_COPIED = (
    *("text", "type", "kind", "title", "author", "source", "page", "url", "tags", "entities"),
    *("external_id", "key", "evidence", "importance", "verified_at", "at", "valid_from"),
)


def copy_memory(
    *, original: Memory, into: Caller, origin: str, collection: str | None = None
) -> Added:
    """Copy a current memory into `into`'s own space. Whoever calls has checked that they may.

    `origin` is a short label for the giver. The status is `created`; `duplicate` if the collection
    had the text or this original; or `dismissed` if the receiver has dismissed that copy. It
    supersedes only copies of the original's own earlier versions. Raises `Conflict` if the original
    no longer holds, and `NotFound` if it has been erased.
    """
    if original.space_id == into.space.pk:
        raise InvalidArgument(f"The memory {original.uid} is already in that space.")
    name = writable_collection(into, collection)
    label = " ".join(origin.split())[: limits.NAME_CHARS] or ANONYMOUS
    if label.casefold().startswith(INSTALLED):
        label = label.replace(":", ",", 1)  # People choose their own names.
    original = _as_it_stands(original)
    files = [(copy_blob(blob, into.space.pk), file) for blob, file in files_of(original.pk)]
    indexer = Indexer(into.space.pk)
    indexer.prepare([wording_of(original)])
    # Both collections are locked, lower space first, so the original cannot change or go unseen.
    giver = Collection.objects.filter(pk=original.collection_id).select_for_update(no_key=True)
    with transaction.atomic():
        if original.space_id < into.space.pk:
            list(giver)
        with open_write(indexer, [name]) as write:
            list(giver)
            outcome = _copy(write, _as_it_stands(original), write.collections[name], label, files)
        outcome.warnings += write.warnings
    return report(into, [outcome])[0]


def _as_it_stands(original: Memory) -> Memory:
    for memory in store.load_by_ids([original.pk]):
        end = memory.valid_until
        if (
            memory.hidden
            or memory.corrected_at
            or (end and end <= max(timezone.now(), memory.valid_from))
        ):
            raise Conflict(f"The memory {memory.uid} is no longer current, so it was not copied.")
        return memory
    raise no_such_memory(original.uid)


def _copy(
    write: Write, original: Memory, collection_id: int, label: str, files: list[NamedBlob]
) -> Outcome:
    roots, wording = roots_of(original), text_key(original.text)
    if held := _already_held(collection_id, roots, wording):
        return Outcome(held, "dismissed" if held.hidden == "dismissed" else "duplicate")
    new = _new_copy(write, original, collection_id, label)
    outdated = _outdated_copies(original, collection_id)
    twin = store.find_copy(new)
    holder = None if twin else store.find_current(new, "key")
    if holder in outdated:
        holder = None
    if holder:
        new.key = None
        new.fingerprint = fingerprint(new)
        twin = store.find_copy(new)
    if twin and (twin.hidden or twin in outdated or not overlaps(twin, new)):
        new.key = new.key if twin in outdated else None
        new.fingerprint, twin = fingerprint(new, unique=twin not in outdated), None
    kept = twin or new
    for old, was_wrong in outdated.items():
        _replace(write, old, kept, was_wrong=was_wrong)
    if twin is None:
        write.create(new)
        doubted = [Related(holder, succession.SAME_KEY, False)] if holder else []
        raise_conflicts(new, doubted + related_by_wording(new), write.now)
    elif twin.origin is None:
        # A witness more, but no giver changes the dates or tags of the receiver's own memory.
        twin.evidence_count += 1
        store.save(twin)
    else:
        absorb(write, twin, new)
    attach(kept.pk, files)
    link = {"origin": label, "root": roots[0], "other_roots": roots[1:], "wording": wording}
    Copy.objects.create(memory_id=kept.pk, original_id=original.pk, **link)
    Memory.objects.filter(pk__in=[original.pk], copied=False).update(copied=True)
    if kept.origin == ANONYMOUS:
        Memory.objects.filter(pk=kept.pk).update(origin=label)
    return Outcome(kept, "duplicate" if twin else "created", list(outdated))


def _already_held(collection_id: int, roots: list[int], wording: UUID) -> Memory | None:
    """The collection's memory of these words from these roots, whatever it has since become."""
    links = Copy.objects.filter(
        memory__collection=collection_id, memory__origins=None, wording=wording
    )
    same_root = Q(root__in=roots) | Q(other_roots__overlap=roots)
    pks = list(links.filter(same_root).order_by("-memory").values_list("memory", flat=True))
    for copy in reversed(store.load_by_ids(pks)):
        # Unless the giver has since replaced it, and now comes back to these words.
        if copy.succession != succession.GIVER_REPLACED:
            return copy
    came_home = store.load_by_ids(roots)
    return next(
        (m for m in came_home if m.collection_id == collection_id and text_key(m.text) == wording),
        None,
    )


def _new_copy(write: Write, original: Memory, collection_id: int, label: str) -> Memory:
    # The notes on a derived memory name the giver's other memories.
    metadata = {} if DERIVED_AS in original.metadata else original.metadata
    memory = write.new_memory(
        collection_id,
        origin=label,
        metadata=metadata,
        stated_until=original.valid_until,
        valid_until=original.valid_until,
        **{name: getattr(original, name) for name in _COPIED},
    )
    memory.fingerprint = fingerprint(memory)
    return memory


def _outdated_copies(original: Memory, collection_id: int) -> dict[Memory, bool]:
    """Copies that rest on nothing but earlier versions of it, and whether those were wrong."""
    earlier = succession.predecessors(original) | {original.pk: True}
    links = Copy.objects.filter(memory__collection=collection_id, memory__status=Status.CURRENT)
    found = dict(links.filter(original__in=earlier).values_list("memory", "original"))
    shared = links.filter(memory__in=found).exclude(original__in=earlier)
    alone = found.keys() - set(shared.values_list("memory", flat=True))
    given = set(links.filter(memory__in=alone).values_list("memory", "wording"))
    return {
        copy: earlier[found[copy.pk]]
        for copy in store.load_by_ids(alone)
        # One that the receiver has reworded or pinned is theirs to keep or drop.
        if copy.origin and not copy.pinned and (copy.pk, text_key(copy.text)) in given
    }


def _replace(write: Write, old: Memory, new: Memory, *, was_wrong: bool) -> None:
    ended: dict[str, object] = {"status": Status.SUPERSEDED.value, "corrected_at": write.now}
    if not was_wrong:
        ended = succession.end_at(old, new.valid_from)
    reason = "corrected" if was_wrong else "superseded"
    write.revise(old, reason, successor_id=new.pk, succession=succession.GIVER_REPLACED, **ended)
    succession.share_lineage(old, new)
