"""Placing a fact in time among those that cannot hold together with it.

The result depends on when facts were true, not on the order in which they arrived.
"""

import copy
from dataclasses import dataclass
from datetime import datetime

from core.ids import new_id
from memory.conflicts.raising import record_supersession
from memory.models import Memory, Status
from memory.sql import fetch
from memory.writing import store
from memory.writing.origins import inherit_origin
from memory.writing.session import Write

SAME_KEY = "same key"
CALLER_SAID = "named in supersedes"
SAID_AGAIN = "said again"
SETTLED_AGAINST = "a conflict was settled against it"
CORRECTION = "correction"
CORRECTED_TO_KNOWN = "correction to a fact already known"
GIVER_REPLACED = "replaced by its giver"

_UNDER_KEY = "collection_id = %(collection)s AND key = %(key)s AND corrected_at IS NULL"
_BEGUN = f"""{_UNDER_KEY} AND valid_from <= %(start)s
AND (status = 'current' OR valid_until > %(start)s) ORDER BY valid_from, id"""
_NEXT = f"""{_UNDER_KEY} AND valid_from > %(start)s AND coalesce(valid_until > valid_from, true)
ORDER BY valid_from, id LIMIT 1"""
_LEADS_TO = """
WITH RECURSIVE chain(id) AS (
    SELECT %(start)s::int8 UNION
    SELECT (SELECT successor_id FROM memory_memory WHERE id = chain.id) FROM chain
) SELECT FROM chain WHERE id = %(end)s LIMIT 1
"""
_PREDECESSORS = """
WITH RECURSIVE chain(id, was_wrong) AS (
    SELECT id, corrected_at IS NOT NULL FROM memory_memory WHERE successor_id = %(id)s UNION
    SELECT m.id, m.corrected_at IS NOT NULL FROM chain
    JOIN memory_memory m ON m.successor_id = chain.id
) SELECT * FROM chain
"""
_MERGE_LINEAGES = "UPDATE memory_memory SET lineage = %(kept)s WHERE lineage = %(merged)s"


@dataclass(slots=True)
class Rival:
    memory: Memory
    why: str
    by_rule: bool = False

    @property
    def is_version(self) -> bool:
        """Whether the two are versions of one thing, to be erased together."""
        return self.why in (SAME_KEY, CALLER_SAID, SAID_AGAIN, GIVER_REPLACED)


def rivals_by_key(memory: Memory) -> list[Rival]:
    """Under the same key: what held when this memory began, and what began next."""
    if memory.key is None:
        return []
    params = {"collection": memory.collection_id, "key": memory.key, "start": memory.valid_from}
    return [
        Rival(other, SAME_KEY) for where in (_BEGUN, _NEXT) for other in store.load(where, **params)
    ]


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
    _link(write, rival, old, successor)


def reopen(write: Write, memory: Memory) -> None:
    """Make a memory current again, or end it where another has since taken its key or its words."""
    unique = ("key", "fingerprint", "external_key")
    holders = [holder for column in unique if (holder := store.find_current(memory, column))]
    if holders:
        holder = min(holders, key=lambda each: each.valid_from)
        why = SAME_KEY if holder.key and holder.key == memory.key else SAID_AGAIN
        supersede(write, Rival(memory, why), holder, holder.valid_from)
    else:
        ended = {"valid_until": memory.stated_until, "successor_id": None, "succession": None}
        write.revise(memory, "made current again", status=Status.CURRENT.value, **ended)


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
            inherit_origin(rival.memory, resumed)
            rivals.append(Rival(resumed, rival.why, rival.by_rule))
    return earlier


def place(write: Write, memory: Memory, rivals: list[Rival]) -> list[Memory]:
    """Store a new memory among its rivals, and return those that it superseded."""
    closed = close_earlier(write, memory, rivals)
    following = first_after(rivals, memory.valid_from)
    # A back-dated replacement can make a later fact the ancestor of one that was just closed.
    if following and not (closed and leads_to(following.memory, memory)):
        for name, value in end_at(memory, following.memory.valid_from).items():
            setattr(memory, name, value)
        memory.successor_id, memory.succession = following.memory.pk, following.why
        _link(write, following, memory, following.memory)
    write.create(memory)
    return [rival.memory for rival in closed if rival.memory.status == Status.SUPERSEDED]


def leads_to(start: Memory, end: Memory) -> bool:
    """Whether one was superseded, in any number of steps, by the other."""
    return bool(start.successor_id and fetch(_LEADS_TO, {"start": start.pk, "end": end.pk}))


def predecessors(memory: Memory) -> dict[int, bool]:
    """All that it replaced, in any number of steps, and whether each had been wrong."""
    return dict(fetch(_PREDECESSORS, {"id": memory.pk}))


def _link(write: Write, rival: Rival, earlier: Memory, later: Memory) -> None:
    if rival.by_rule:
        record_supersession(earlier, later, rival.why, write.now)
    elif rival.is_version:
        share_lineage(rival.memory, later if rival.memory is earlier else earlier)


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
