"""Storing many memories as they are given, with no rules and no search for duplicates."""

from collections.abc import Mapping, Sequence

from memory.events import announce_rows
from memory.index.analysis import Vectors
from memory.index.indexer import Indexer, wording_of
from memory.index.traits import join_thread, set_traits
from memory.models import Memory
from memory.writing import room, store
from memory.writing.session import Write


def prepare(
    space_id: int, memories: Sequence[Memory], *, known: Mapping[str, Vectors] | None = None
) -> Indexer:
    """All the work that needs no database, and so can be done on any thread."""
    indexer = Indexer(space_id, known)
    indexer.prepare(map(wording_of, memories))
    for memory in memories:
        set_traits(memory)
    indexer.wait_for_vectors()
    return indexer


def insert_all(write: Write, memories: Sequence[Memory]) -> None:
    """Each joins the end of its thread, in the order given, unless it already has a slot."""
    latest: dict[tuple[object, ...], Memory] = {}
    for memory in memories:
        thread = (memory.collection_id, memory.source, memory.thread)
        if memory.slot is None and (last := latest.get(thread)) and last.slot is not None:
            memory.slot, memory.position = last.slot + 1, last.position + 1
        elif memory.slot is None:
            join_thread(memory)
        latest[thread] = memory
        memory.new_terms = write.indexer.count_new_terms(memory)
    store.insert_many(memories)
    announce_rows("memory.created", memories)
    write.growth += sum(map(room.takes_room, memories))
    for memory in memories:
        write.indexer.stage(memory)
