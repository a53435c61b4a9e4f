"""What happens when a memory is said again."""

from memory.models import Evidence, Hidden, Memory, MemoryType
from memory.writing import store
from memory.writing.session import Write

_FILLED_IF_UNSET = ("kind", "page", "url", "importance")
_RESTATEMENTS_KEPT = 64


def overlaps(one: Memory, other: Memory) -> bool:
    return (one.stated_until is None or other.valid_from < one.stated_until) and (
        other.stated_until is None or one.valid_from < other.stated_until
    )


def absorb(write: Write, kept: Memory, repeat: Memory) -> str:
    """Fold a repeat into the stored memory, losing nothing it adds. Returns the add's status."""
    dismissed = kept.hidden == Hidden.DISMISSED
    if dismissed and repeat.evidence == Evidence.INFERRED:
        return "dismissed"
    kept.evidence_count += 1
    if kept.type != MemoryType.EPISODIC:
        times = sorted({kept.valid_from, repeat.valid_from, *kept.restated})
        kept.restated = times[1:][-_RESTATEMENTS_KEPT:]
    ends = [each.stated_until for each in (kept, repeat) if each.stated_until]
    end = max(ends) if len(ends) == 2 else None
    verified = [each.verified_at for each in (kept, repeat) if each.verified_at]
    values = {
        "valid_from": min(kept.valid_from, repeat.valid_from),
        "stated_until": end,
        "valid_until": end,
        "evidence": repeat.evidence if kept.evidence == Evidence.INFERRED else kept.evidence,
        "tags": list(dict.fromkeys(kept.tags + repeat.tags)),
        "pinned": kept.pinned or repeat.pinned,
        "verified_at": max(verified, default=None),
        "hidden": None,
    }
    values |= {
        name: getattr(repeat, name) for name in _FILLED_IF_UNSET if getattr(kept, name) is None
    }
    if repeat.title and not kept.title:
        values["title"] = repeat.title
        write.indexer.stage(kept, indexed_in=kept.collection_id)
    if not write.revise(kept, "repeated", **values):
        store.save(kept)
    return "updated" if dismissed else "duplicate"
