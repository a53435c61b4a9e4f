"""What happens when a memory is said again."""

from memory.models import Evidence, Memory, MemoryType
from memory.writing import store
from memory.writing.session import Write

_FILLED_IF_UNSET = ("kind", "page", "url", "importance")
_RESTATEMENTS_KEPT = 64

_HELD_THEN = """
collection_id = %(collection)s AND fingerprint = %(copy)s AND status <> 'current'
AND valid_from <= %(at)s AND coalesce(valid_until > %(at)s, true) AND hidden IS NULL
AND (corrected_at IS NULL OR corrected_at > %(at)s OR %(is_inferred)s) ORDER BY id DESC LIMIT 1
"""


def overlaps(one: Memory, other: Memory) -> bool:
    return (one.stated_until is None or other.valid_from < one.stated_until) and (
        other.stated_until is None or one.valid_from < other.stated_until
    )


def find_in_history(repeat: Memory, copy: Memory | None) -> Memory | None:
    """A past copy that held at the time the repeat speaks of, as when an import is run again.

    A corrected text comes back only by being stated anew, after its correction.
    """
    if copy and copy.valid_from <= repeat.valid_from:
        return None
    params = {
        "collection": repeat.collection_id,
        "copy": repeat.fingerprint,
        "at": repeat.valid_from,
        "is_inferred": repeat.evidence == Evidence.INFERRED,
    }
    return next(iter(store.load(_HELD_THEN, **params)), None)


def _note_repeat(kept: Memory, repeat: Memory) -> None:
    kept.evidence_count += 1
    if kept.type != MemoryType.EPISODIC:
        times = sorted({kept.valid_from, repeat.valid_from, *kept.restated})
        kept.restated = times[1:][-_RESTATEMENTS_KEPT:]


def absorb_into_history(write: Write, past: Memory, repeat: Memory) -> None:
    _note_repeat(past, repeat)
    if not write.revise(past, "repeated", evidence=_best_evidence(past, repeat)):
        store.save(past)


def absorb(write: Write, kept: Memory, repeat: Memory) -> None:
    """Fold a repeat into the stored memory, losing nothing that it adds."""
    _note_repeat(kept, repeat)
    ends = [each.stated_until for each in (kept, repeat) if each.stated_until]
    end = max(ends) if len(ends) == 2 else None  # no end is the latest end
    verified = [each.verified_at for each in (kept, repeat) if each.verified_at]
    values = {
        "valid_from": min(kept.valid_from, repeat.valid_from),
        "stated_until": end,
        "valid_until": end,
        "evidence": _best_evidence(kept, repeat),
        "tags": list(dict.fromkeys(kept.tags + repeat.tags)),
        "pinned": kept.pinned or repeat.pinned,
        "verified_at": max(verified, default=None),
    }
    values |= {
        name: getattr(repeat, name) for name in _FILLED_IF_UNSET if getattr(kept, name) is None
    }
    if repeat.impersonal and kept.origin is None:
        values["impersonal"] = True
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


def _best_evidence(kept: Memory, repeat: Memory) -> str:
    return repeat.evidence if kept.evidence == Evidence.INFERRED else kept.evidence
