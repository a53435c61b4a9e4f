"""When two memories are the same one."""

import unicodedata
from hashlib import blake2b
from typing import Any
from uuid import UUID

import orjson

from memory.models import Memory, MemoryType

IDENTITY_FIELDS = frozenset(
    {"text", "type", "source", "author", "key", "external_id", "metadata", "thread", "at"}
)
_END_PUNCTUATION = " .!?,;:…。！？，；：、"


def normalise(text: str) -> str:
    """Case, spacing and end punctuation make no difference; anything else does."""
    spaced = " ".join(unicodedata.normalize("NFC", text.casefold()).split())
    return spaced.rstrip(_END_PUNCTUATION) or spaced


def fingerprint(memory: Memory, *, occurrence: int = 0) -> UUID:
    """`occurrence` tells apart the same words said again in one transcript."""
    parts: list[Any] = [normalise(memory.text), memory.type, memory.source, memory.author]
    parts += [memory.key, memory.external_id, memory.metadata, occurrence]
    if memory.type == MemoryType.EPISODIC:
        parts += [memory.thread, None if memory.at == memory.recorded_at else memory.at.timestamp()]
    return _digest(parts)


def external_key(source: str | None, external_id: str | None) -> UUID | None:
    return None if external_id is None else _digest([source, external_id])


def _digest(parts: list[Any]) -> UUID:
    encoded = orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)
    return UUID(bytes=blake2b(encoded, digest_size=16).digest())
