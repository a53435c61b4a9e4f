"""Storing a bundle's memories, a batch at a time. Any batch can be stored again to no effect."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import orjson

from core.uploads import Upload
from memory import sql
from memory.bundles.encoding import to_json
from memory.bundles.items import MemoryItem, RevisionItem, columns
from memory.bundles.matching import thread_name
from memory.bundles.plan import Kind, Plan
from memory.bundles.seals import believed
from memory.events import announce_rows
from memory.files.attachments import NamedBlob, attach
from memory.files.blobs import placeholder_blob, put_blob
from memory.index.layout import THREAD_SLOTS, first_slot
from memory.index.traits import join_thread
from memory.jobs.turn import Turn
from memory.models import Attachment, Blob, Hidden, Memory, MemoryType, Revision, Status
from memory.writing import bulk, room, store
from memory.writing.identity import fingerprint, own_external_key, text_key
from memory.writing.session import Write, open_write
from memory.writing.succession import SAME_KEY, end_at, leads_to

_OWN = columns(MemoryItem, but=("successor", "lineage", "position", "attachments", "origin_seal"))
_UNIQUE = {"key": SAME_KEY, "external_key": "same external id"}


@contextmanager
def store_memories(turn: Turn, plan: Plan, batch: list[MemoryItem]) -> Iterator[None]:
    """Embeds and stores files first, then yields inside the transaction."""
    step = _Step(turn, plan, batch)
    with open_write(step.indexer, {plan.target(item.collection) for item in batch}) as write:
        step.store(write)
        yield


@contextmanager
def link_successors(turn: Turn, plan: Plan, batch: list[MemoryItem]) -> Iterator[None]:
    """A step of its own, since a successor may come later in the bundle."""
    ended = [item for item in batch if item.successor]
    refs = [ref for item in ended for ref in (item.ref, item.successor)]
    with locked(plan, plan.collections("memories", refs)):
        rows = stored(plan, refs)
        for item in ended:
            memory, successor = rows.get(item.ref), rows.get(item.successor)
            if not (memory and successor) or memory.successor_id or memory == successor:
                continue
            is_as_bundled = (memory.revised_at, memory.status) == (item.revised_at, item.status)
            if is_as_bundled and not leads_to(successor, memory):
                memory.successor_id = successor.pk
                store.save(memory)
        yield


@contextmanager
def locked(plan: Plan, collections: Iterable[str]) -> Iterator[dict[str, int]]:
    """A transaction in which nothing is erased from these collections. Gives their ids."""
    with sql.writing():
        yield store.lock_collections(plan.space_id, collections)


def stored(plan: Plan, refs: list[Any]) -> dict[int | None, Memory]:
    """The rows that stand for the bundle's memories, less those erased or moved out of reach."""
    uids = {ref: plan.fate("memories", ref).uid for ref in refs if ref}
    rows = Memory.objects.filter(uid__in=uids.values(), space_id=plan.space_id)
    if plan.collection:
        rows = rows.filter(collection__name=plan.collection)
    found = {memory.uid: memory for memory in rows}
    return {ref: found[uid] for ref, uid in uids.items() if uid in found}


class _Step:
    def __init__(self, turn: Turn, plan: Plan, batch: list[MemoryItem]) -> None:
        self._turn, self._plan, self._batch = turn, plan, batch
        self._fates = {item.ref: plan.fate("memories", item.ref) for item in batch}
        self._blobs: dict[str, Blob] = {}
        self._holders: dict[tuple[int, str, object], Memory] = {}

        rows = stored(plan, list(self._fates))
        uids = Memory.objects.filter(uid__in=[fate.uid for fate in self._fates.values()])
        present = set(uids.values_list("uid", flat=True))
        self._new, self._newer = {}, {}
        for item in batch:
            uid, kind, _ = self._fates[item.ref]
            if kind == Kind.NEW and uid not in present:
                self._new[item.ref] = self._memory(item)
            elif kind == Kind.KNOWN and self._is_newer(item, rows.get(item.ref)):
                self._newer[item.ref] = self._memory(item)
        self.indexer = bulk.prepare(plan.space_id, [*self._new.values(), *self._newer.values()])
        self._waiting = Attachment.objects.filter(
            memory__in=[row.pk for row in rows.values()], blob__stored=False
        )
        waiting = set(self._waiting.values_list("blob__sha256", flat=True))
        self._files = {item.ref: self._put_files(item, waiting) for item in batch}

    def store(self, write: Write) -> None:
        changed = {item.ref for item in self._batch if self._catch_up(write, item)}
        new = [item for item in self._batch if item.ref in self._new]
        for item, pk in zip(new, store.reserve_ids(len(new)), strict=True):
            memory = self._new[item.ref]
            memory.pk, memory.collection_id = pk, self._collection(write, item)
            self._place(memory, item)
        Revision.objects.bulk_create(
            _revision(memory, each)
            for ref, memory in self._new.items()
            for each in self._plan.find("revisions", ref)
        )
        for memory in self._new.values():
            self._make_room(write, memory)
        bulk.insert_all(write, list(self._new.values()))
        changed |= self._complete(write)
        job, updated = self._turn.job, len(changed - self._new.keys())
        job.added, job.updated = job.added + len(new), job.updated + updated
        job.unchanged += len(self._batch) - len(new) - updated
        for warning in write.warnings:
            self._turn.warn(warning)

    def _memory(self, item: MemoryItem) -> Memory:
        uid = self._fates[item.ref].uid
        family = "SELECT lineage FROM lineage WHERE ref = ?"
        memory = Memory(
            uid=uid,
            space_id=self._plan.space_id,
            lineage=self._plan.value(family, item.lineage or item.ref),
            **{name: getattr(item, name) for name in _OWN},
        )
        memory.origin = believed(item.origin, item.text, item.origin_seal)
        memory.impersonal &= memory.origin is None and memory.type != MemoryType.EPISODIC
        memory.fingerprint = fingerprint(memory)
        memory.external_key = own_external_key(memory)
        memory.dismissed_text = text_key(item.text) if item.hidden == Hidden.DISMISSED else None
        return memory

    def _collection(self, write: Write, item: MemoryItem) -> int:
        return write.collections[self._plan.target(item.collection)]

    def _place(self, memory: Memory, item: MemoryItem) -> None:
        if item.thread is not None and item.position is not None:
            shift = self._plan.value("SELECT shift FROM thread WHERE name = ?", thread_name(item))
            memory.position = min(max(item.position + shift, 0), THREAD_SLOTS - 1)
            first = first_slot(memory.collection_id, item.source, item.thread)
            memory.slot = first + memory.position

    def _is_newer(self, item: MemoryItem, row: Memory | None) -> bool:
        """Whether the bundle has the row's present state as history, and more after it."""
        if row is None or item.revised_at <= row.revised_at:
            return False
        revisions = self._plan.find("revisions", item.ref)
        return any(each.known_from == row.revised_at for each in revisions)

    def _catch_up(self, write: Write, item: MemoryItem) -> bool:
        """Bring a memory from an earlier import up to date, unless it has been changed here."""
        if not (memory := self._newer.get(item.ref)):
            return False
        row = stored(self._plan, [item.ref]).get(item.ref)
        if not (row and row.collection_id == self._collection(write, item)):
            return False
        if not self._is_newer(item, row):
            return False
        for name in ("id", "collection_id", "lineage", "slot", "position", "new_terms"):
            setattr(memory, name, getattr(row, name))
        memory.derived = row.derived
        write.growth += room.takes_room(memory) - room.takes_room(row)
        if (memory.source, memory.thread) != (row.source, row.thread):
            join_thread(memory)
        revisions = self._plan.find("revisions", item.ref)
        Revision.objects.bulk_create(
            _revision(memory, each) for each in revisions if each.known_from >= row.revised_at
        )
        self._make_room(write, memory)
        store.save(memory)
        write.indexer.stage(memory, indexed_in=row.collection_id)
        announce_rows("memory.updated", [memory])
        return True

    def _make_room(self, write: Write, memory: Memory) -> None:
        """Of two current memories under one key or external id, the earlier becomes history."""
        if memory.status != Status.CURRENT:
            return
        if self._holder(memory, "fingerprint"):
            memory.fingerprint = fingerprint(memory, unique=True)
        rivals = {
            rival: why for name, why in _UNIQUE.items() if (rival := self._holder(memory, name))
        }
        winner = max([memory, *rivals], key=_standing)
        for loser in rivals if winner is memory else [memory]:
            why = rivals.get(loser) or rivals[winner]
            ended = end_at(loser, winner.valid_from) | {
                "successor_id": winner.pk,
                "succession": why,
            }
            # A row is inserted or saved later, as `revise` leaves it.
            write.revise(loser, "superseded", **ended)
            self._turn.warn(
                "Some keys or external ids were already in use. Under each, the later memory is "
                "current and the earlier is its history."
            )
        for name in ("fingerprint", *_UNIQUE):
            if memory.status == Status.CURRENT and (value := getattr(memory, name)):
                self._holders[memory.collection_id, name, value] = memory

    def _holder(self, memory: Memory, name: str) -> Memory | None:
        """Those of this batch are not in the database yet."""
        pending = self._holders.get((memory.collection_id, name, getattr(memory, name)))
        if pending and pending.status == Status.CURRENT:
            return pending
        return store.find_current(memory, name)

    def _complete(self, write: Write) -> set[int]:
        """Attach files, and give a copy's tags and pin to the memory that stays for it."""
        waiting = set(self._waiting.values_list("memory", flat=True))
        wanted = [
            item
            for item in self._batch
            if self._files[item.ref] or self._fates[item.ref].kind == Kind.COPY
        ]
        rows, changed = stored(self._plan, [item.ref for item in wanted]), set()
        for item in (item for item in wanted if item.ref in rows):
            row, kind = rows[item.ref], self._fates[item.ref].kind
            if attach(row.pk, self._files[item.ref]) or (kind == Kind.KNOWN and row.pk in waiting):
                changed.add(item.ref)
            tags, pinned = list(dict.fromkeys(row.tags + item.tags)), row.pinned or item.pinned
            if kind == Kind.COPY and write.revise(row, "repeated", tags=tags, pinned=pinned):
                changed.add(item.ref)
        return changed

    def _put_files(self, item: MemoryItem, waiting: set[str]) -> list[NamedBlob]:
        """A memory that was here already takes only the bytes of its placeholders."""
        attachments = item.attachments
        if self._fates[item.ref].kind == Kind.KNOWN and item.ref not in self._newer:
            has_bytes = "SELECT 1 FROM file WHERE sha256 = ?"
            attachments = [
                each
                for each in attachments
                if each.sha256 in waiting and self._plan.value(has_bytes, each.sha256)
            ]
        return [(self._blob(each.sha256), each.name) for each in attachments]

    def _blob(self, sha256: str) -> Blob:
        if sha256 not in self._blobs:
            self._turn.check()
            space_id = self._plan.space_id
            data = self._plan.value("SELECT data FROM file WHERE sha256 = ?", sha256)
            [file] = self._plan.find("files", sha256)
            self._blobs[sha256] = (
                placeholder_blob(space_id, **file.model_dump(exclude={"data"}))
                if data is None
                else put_blob(space_id, Upload(BytesIO(data)))
            )
        return self._blobs[sha256]


def _standing(memory: Memory) -> tuple[Any, ...]:
    """What was dismissed does not push aside what is wanted, nor a copy the owner's own."""
    return not memory.hidden, not memory.origin, memory.valid_from, memory.revised_at


def _revision(memory: Memory, item: RevisionItem) -> Revision:
    fields = orjson.loads(to_json(item.fields.model_dump(exclude_unset=True)))
    own = item.model_dump(exclude={"memory", "fields"})
    return Revision(memory_id=memory.pk, fields=fields, **own)
