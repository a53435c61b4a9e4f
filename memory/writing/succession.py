"""Placing a fact in time among those that cannot hold together with it.

The result depends on when facts were true, not on the order in which they arrived.
"""

import copy
from dataclasses import dataclass
from datetime import datetime

from core.ids import new_id
from memory.models import Memory, Status
from memory.sql import fetch
from memory.writing import store
from memory.writing.session import Write

SAME_KEY = "same key"
CALLER_SAID = "named in supersedes"
SAID_AGAIN = "said again"

_UNDER_KEY = """
collection_id = %(collection)s AND key = %(key)s AND corrected_at IS NULL AND (
    status = 'current' OR valid_until IS NULL OR valid_until > %(start)s
) ORDER BY valid_from, id
"""
_MERGE_LINEAGES = "UPDATE memory_memory SET lineage = %(kept)s WHERE lineage = %(merged)s"


@dataclass(slots=True)
class Rival:
    memory: Memory
    why: str

    @property
    def is_version(self) -> bool:
        """Whether the two are versions of one thing, to be erased together."""
        return self.why in (SAME_KEY, CALLER_SAID, SAID_AGAIN)


def rivals_by_key(memory: Memory) -> list[Rival]:
    """The memories under the same key that had not ended when this one began."""
    if memory.key is None:
        return []
    found = store.load(
        _UNDER_KEY, collection=memory.collection_id, key=memory.key, start=memory.valid_from
    )
    return [Rival(other, SAME_KEY) for other in found if other.pk != memory.pk]


def first_after(rivals: list[Rival], moment: datetime) -> Rival | None:
    later = [rival for rival in rivals if rival.memory.valid_from > moment]
    return min(later, key=lambda rival: (rival.memory.valid_from, rival.memory.pk), default=None)


def end_at(memory: Memory, moment: datetime) -> dict[str, object]:
    """The status and end of a memory whose successor begins at a moment."""
    if memory.stated_until is not None and memory.stated_until <= moment:
        return {"status": Status.EXPIRED.value, "valid_until": memory.stated_until}
    return {"status": Status.SUPERSEDED.value, "valid_until": max(moment, memory.valid_from)}


def supersede(write: Write, rival: Rival, successor: Memory, moment: datetime) -> None:
    old = rival.memory
    ended = end_at(old, moment)
    write.revise(old, "superseded", successor_id=successor.pk, succession=rival.why, **ended)
    if rival.is_version:
        share_lineage(old, successor)


def share_lineage(kept: Memory, merged: Memory) -> None:
    if merged.lineage != kept.lineage:
        fetch(_MERGE_LINEAGES, {"kept": kept.lineage, "merged": merged.lineage})
        merged.lineage = kept.lineage


def close_earlier(write: Write, memory: Memory, rivals: list[Rival]) -> list[Rival]:
    """End the rivals that held when `memory` began, and return them.

    One that was said again later resumes then, as a new version, which is added to `rivals`.
    """
    start = memory.valid_from
    earlier = [rival for rival in rivals if rival.memory.valid_from <= start]
    for rival in earlier:
        resumed = _resumption(write, rival.memory, start)
        supersede(write, rival, memory, start)
        if resumed:
            rival.memory.restated = [time for time in rival.memory.restated if time <= start]
            store.save(rival.memory)
            write.create(resumed)
            rivals.append(Rival(resumed, rival.why))
    return earlier


def place(write: Write, memory: Memory, rivals: list[Rival]) -> list[Memory]:
    """Store a new memory among its rivals, and return those that it superseded."""
    closed = close_earlier(write, memory, rivals)
    if following := first_after(rivals, memory.valid_from):
        for name, value in end_at(memory, following.memory.valid_from).items():
            setattr(memory, name, value)
        memory.successor_id, memory.succession = following.memory.pk, following.why
        if following.is_version:
            share_lineage(following.memory, memory)
    write.create(memory)
    return [rival.memory for rival in closed if rival.memory.status == Status.SUPERSEDED]


def _resumption(write: Write, memory: Memory, interrupted: datetime) -> Memory | None:
    later = [time for time in memory.restated if time > interrupted]
    if not later:
        return None
    resumed = copy.copy(memory)
    resumed.pk, resumed.uid = write.next_id(), new_id()
    resumed.at = resumed.valid_from = later[0]
    resumed.restated = later[1:]
    resumed.recorded_at = resumed.revised_at = write.now
    resumed.evidence_count = len(later)
    memory.evidence_count = max(1, memory.evidence_count - len(later))
    return resumed
