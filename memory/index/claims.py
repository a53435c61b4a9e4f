"""The keys under which a fact meets those that it might replace."""

from memory.change import Claim, read_claim
from memory.models import Memory, MemoryType
from memory.sql import array, fetch
from memory.text.terms import hash_term

DERIVED_AS = "derived_as"
"""In the metadata of what consolidation made."""
_OF_A_DOCUMENT = ("passage", "speech", "image", "summary")
_INSERT = """
INSERT INTO memory_claimkey (memory_id, key) SELECT %(memory)s, unnest(%(keys)s::int8[])
"""
_DELETE = "DELETE FROM memory_claimkey WHERE memory_id = %(memory)s"


def is_of_a_document(memory: Memory) -> bool:
    return memory.page is not None or memory.kind in _OF_A_DOCUMENT


def claim_of(memory: Memory) -> Claim | None:
    """None for events, passages of a document and derived facts, which the rules leave alone."""
    is_derived = DERIVED_AS in memory.metadata
    if memory.type == MemoryType.EPISODIC or is_of_a_document(memory) or is_derived:
        return None
    return read_claim(memory.text)


def narrow_keys(memory: Memory, claim: Claim) -> list[int]:
    return [hash_term(_realm(memory, claim), key) for key in claim.keys]


def all_keys(memory: Memory, claim: Claim) -> list[int]:
    subject = (
        [hash_term(f"subject {_realm(memory, claim)}", claim.subject)] if claim.subject else []
    )
    return narrow_keys(memory, claim) + subject


def index_claim(memory: Memory, *, replacing: bool) -> None:
    if replacing:
        fetch(_DELETE, {"memory": memory.pk})
    if claim := claim_of(memory):
        fetch(_INSERT, {"memory": memory.pk, "keys": array(all_keys(memory, claim))})


def _realm(memory: Memory, claim: Claim) -> str:
    """Each author's "I" is somebody else."""
    return f"claim {memory.collection_id} {memory.author if claim.subject == 'i' else ''}"
