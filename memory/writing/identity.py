"""When two memories are the same one."""

import json
import unicodedata
from decimal import Decimal
from hashlib import blake2b
from typing import Any
from uuid import UUID

from memory.models import Memory, MemoryType

IDENTITY_FIELDS = frozenset(
    {"text", "type", "source", "author", "key", "external_id", "metadata", "thread", "at"}
)
_END_PUNCTUATION = " .!?,;:…。！？，；：、"


def normalise(text: str) -> str:
    """Case, spacing and end punctuation make no difference; anything else does."""
    spaced = " ".join(unicodedata.normalize("NFC", text.casefold()).split())
    return spaced.rstrip(_END_PUNCTUATION) or spaced


def fingerprint(memory: Memory, *, unique: bool = False) -> UUID:
    """`unique` gives one that nothing else has: for the same words, said again in a thread."""
    parts: list[Any] = [normalise(memory.text), memory.type, memory.source, memory.author]
    parts += [memory.key, memory.external_id, _canonical(memory.metadata), unique and memory.uid]
    if memory.type == MemoryType.EPISODIC:
        parts += [memory.thread, None if memory.at == memory.recorded_at else memory.at.timestamp()]
    if memory.origin is not None and (memory.source or memory.external_id):
        parts.append("copy")  # The receiver's source of that name is another one.
    return _digest(parts)


def text_key(text: str) -> UUID:
    return _digest([normalise(text)])


def external_key(source: str | None, external_id: str | None) -> UUID | None:
    return None if external_id is None else _digest([source, external_id])


def own_external_key(memory: Memory) -> UUID | None:
    """A copy shows the giver's external id, but the receiver's adds and sources never match it."""
    return None if memory.origin else external_key(memory.source, memory.external_id)


def _canonical(value: Any) -> Any:
    """Postgres gives 1e22 back as a whole number, and that must not change the fingerprint."""
    if isinstance(value, dict):
        return {name: _canonical(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(Decimal(repr(value))) if isinstance(value, float) and value.is_integer() else value


def _digest(parts: list[Any]) -> UUID:
    encoded = json.dumps(parts, sort_keys=True).encode()
    return UUID(bytes=blake2b(encoded, digest_size=16).digest())
