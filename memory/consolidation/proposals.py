"""What a run may do, worked out without changing anything."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any
from uuid import UUID

from memory.models import Memory, Product

Kind = Product.Kind


@dataclass(slots=True)
class Proposal:
    kind: Kind
    subject: UUID
    inputs: Sequence[Memory]
    """The most telling first."""
    text: str = ""
    """Without one, only the journal is written."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Other fields of the memory."""
    replaces: list[Product] = field(default_factory=list)
    asks_left: int = 0

    @property
    def basis(self) -> UUID:
        return basis_of(self.inputs)


def subject_of(*parts: object) -> UUID:
    return UUID(bytes=blake2b(repr(parts).encode(), digest_size=16).digest())


def basis_of(memories: Iterable[Memory]) -> UUID:
    """Changes with what they say, and not with a pin or a tag."""
    said = [(m.pk, m.text, m.author, m.thread, m.type, m.at.timestamp()) for m in memories]
    return subject_of(*sorted(said))
