"""Finding the stored facts that a fact replaces, is replaced by, or may contradict."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from memory import runtime
from memory.change import Claim, Finding, compare, read_claim
from memory.embedding.base import ModelUnavailable
from memory.index.analysis import Vectors
from memory.index.claims import all_keys, claim_of, narrow_keys
from memory.models import Evidence, Memory
from memory.ranking.vectors import cosines, tag_of
from memory.sql import array, fetch
from memory.writing import store

# These bound an add's cost, however many facts share a key.
_COMPARED_A_KEY = 12
_READ_A_KEY = 64
_COMPARED_BY_MEANING = 4

_STILL_HOLDS = """
m.hidden IS NULL AND m.corrected_at IS NULL AND m.collection_id = %(collection)s
AND m.id <> %(memory)s AND coalesce(m.valid_until > greatest(%(start)s, m.valid_from), true)
"""
_RECENT = f"""
SELECT memory_id FROM memory_claimkey WHERE key = given.key
ORDER BY memory_id DESC LIMIT {_READ_A_KEY}
"""
_BY_KEY = f"""
SELECT DISTINCT ON (found.id) found.* FROM unnest(%(keys)s::int8[]) AS given(key), LATERAL (
    SELECT m.id, m.text, m.valid_from FROM ({_RECENT}) AS recent,
        LATERAL (SELECT * FROM memory_memory WHERE id = recent.memory_id OFFSET 0) AS m
    WHERE {_STILL_HOLDS} LIMIT {_COMPARED_A_KEY}
) AS found ORDER BY found.id DESC
"""
_BY_MEANING = f"""
SELECT m.id, m.text, m.valid_from, e.vector FROM (
    SELECT s.memory_id, s.passage_id FROM (
        SELECT DISTINCT memory_id FROM unnest(%(keys)s::int8[]) AS given(key), LATERAL ({_RECENT}) r
    ) AS recent, LATERAL (
        SELECT * FROM memory_sketch WHERE memory_id = recent.memory_id LIMIT 1
    ) AS s WHERE s.tag = %(tag)s
    ORDER BY s.bits <~> %(bits)s::varbit, s.memory_id DESC LIMIT {3 * _COMPARED_BY_MEANING}
) AS near,
LATERAL (SELECT * FROM memory_memory WHERE id = near.memory_id OFFSET 0) AS m,
LATERAL (SELECT vector FROM memory_encoding WHERE passage_id = near.passage_id OFFSET 0) AS e
WHERE {_STILL_HOLDS} LIMIT {_COMPARED_BY_MEANING}
"""


class Related(NamedTuple):
    other: Memory
    why: str
    certain: bool


def in_order(one: Memory, other: Memory) -> tuple[Memory, Memory]:
    """By when they became true, and then by when they arrived."""
    first = (one.valid_from, one.pk) < (other.valid_from, other.pk)
    return (one, other) if first else (other, one)


def related_by_wording(memory: Memory) -> list[Related]:
    if not (claim := claim_of(memory)):
        return []
    rows = fetch(_BY_KEY, _params(memory) | {"keys": array(narrow_keys(memory, claim))})
    return _related(memory, claim, [(pk, text, start, None) for pk, text, start in rows])


def related_by_meaning(memory: Memory, vectors: Vectors) -> list[Related]:
    """Facts about the same subject that are alike enough to be doubted. None is certain."""
    claim, embedder = claim_of(memory), runtime.embedder()
    if not (claim and embedder):
        return []
    params = {
        "keys": array(all_keys(memory, claim)),
        "tag": tag_of(vectors.label),
        "bits": vectors.bits,
    }
    if not (rows := fetch(_BY_MEANING, _params(memory) | params)):
        return []
    try:
        band = runtime.scale_of(embedder, vectors.label).text
    except ModelUnavailable:
        return []
    own = np.frombuffer(vectors.vector, np.int8).astype(np.float32)
    alike = band.place(cosines(b"".join(row[3] for row in rows), own / (np.linalg.norm(own) or 1)))
    candidates = [(*row[:3], likeness) for row, likeness in zip(rows, alike.tolist(), strict=True)]
    return [each._replace(certain=False) for each in _related(memory, claim, candidates)]


def still_replaces(earlier: Memory, later: Memory) -> bool:
    old, new = claim_of(earlier), claim_of(later)
    finding = compare(old, new, likeness=None) if old and new else None
    return bool(finding and finding.certain)


def _params(memory: Memory) -> dict[str, object]:
    return {"collection": memory.collection_id, "memory": memory.pk, "start": memory.valid_from}


Candidate = tuple[int, str, datetime, float | None]


def _related(memory: Memory, claim: Claim, candidates: list[Candidate]) -> list[Related]:
    findings = dict(_findings(memory, claim, candidates))
    related = []
    for other in reversed(store.load_by_ids(findings)) if findings else ():
        # Keys are the caller's own word on what replaces what.
        if not (memory.key and other.key) and other.fingerprint != memory.fingerprint:
            finding = findings[other.pk]
            certain = finding.certain and _may_retire(*in_order(memory, other))
            related.append(Related(other, finding.why, certain))
    return related


def _findings(
    memory: Memory, claim: Claim, candidates: list[Candidate]
) -> Iterator[tuple[int, Finding]]:
    for pk, text, valid_from, likeness in candidates:
        if other := read_claim(text):
            is_earlier = (valid_from, pk) < (memory.valid_from, memory.pk)
            earlier, later = (other, claim) if is_earlier else (claim, other)
            if finding := compare(earlier, later, likeness=likeness):
                yield pk, finding


def _may_retire(earlier: Memory, later: Memory) -> bool:
    """Whether nothing but their words tells the two apart. Otherwise they are only a conflict."""
    is_guess = later.evidence == Evidence.INFERRED and earlier.evidence != Evidence.INFERRED
    shared = earlier.metadata.keys() & later.metadata.keys()
    return (
        earlier.author == later.author
        and not (earlier.origin or later.origin)
        and not (is_guess or earlier.pinned)
        # A key, an external id or a source has an owner who will say when it changes.
        and not (earlier.key or earlier.external_id or earlier.source)
        # A passing state, such as a month abroad, would leave nothing true after it.
        and later.stated_until is None
        and all(earlier.metadata[name] == later.metadata[name] for name in shared)
    )
