"""What happens when a memory is said again."""

from memory.models import Evidence, Memory, MemoryType
from memory.writing import store
from memory.writing.session import Write

_FILLED_IF_UNSET = ("kind", "page", "url", "importance")
_RESTATEMENTS_KEPT = 64

_HELD_THEN = """
collection_id = %(collection)s AND fingerprint = %(copy)s AND status <> 'current'
AND valid_from <= %(at)s AND valid_until > %(at)s AND corrected_at IS NULL AND hidden IS NULL
"""


def overlaps(one: Memory, other: Memory) -> bool:
    return (one.stated_until is None or other.valid_from < one.stated_until) and (
        other.stated_until is None or one.valid_from < other.stated_until
    )


def find_in_history(repeat: Memory, copy: Memory | None) -> Memory | None:
    """A past copy that held at the time the repeat speaks of, as when an import is run again."""
    if copy and copy.valid_from <= repeat.valid_from:
        return None
    params = {
        "collection": repeat.collection_id,
        "copy": repeat.fingerprint,
        "at": repeat.valid_from,
    }
    return next(iter(store.load(_HELD_THEN, **params)), None)


def note_repeat(kept: Memory, repeat: Memory) -> None:
    kept.evidence_count += 1
    if kept.type != MemoryType.EPISODIC:
        times = sorted({kept.valid_from, repeat.valid_from, *kept.restated})
        kept.restated = times[1:][-_RESTATEMENTS_KEPT:]


def absorb(write: Write, kept: Memory, repeat: Memory) -> None:
    """Fold a repeat into the stored memory, losing nothing that it adds."""
    note_repeat(kept, repeat)
    end = max(filter(None, (kept.stated_until, repeat.stated_until)), default=None)
    verified = [each.verified_at for each in (kept, repeat) if each.verified_at]
    values = {
        "valid_from": min(kept.valid_from, repeat.valid_from),
        "stated_until": end,
        "valid_until": end,
        "evidence": repeat.evidence if kept.evidence == Evidence.INFERRED else kept.evidence,
        "tags": list(dict.fromkeys(kept.tags + repeat.tags)),
        "pinned": kept.pinned or repeat.pinned,
        "verified_at": max(verified, default=None),
    }
    values |= {
        name: getattr(repeat, name) for name in _FILLED_IF_UNSET if getattr(kept, name) is None
    }
    known = {name.casefold() for name in kept.entities}
    indexed = {
        "title": kept.title or repeat.title,
        "entities": kept.entities + [e for e in repeat.entities if e.casefold() not in known],
    }
    if store.differences(kept, indexed):
        values |= indexed
        write.indexer.stage(kept, indexed_in=kept.collection_id)
    if not write.revise(kept, "repeated", **values):
        store.save(kept)
