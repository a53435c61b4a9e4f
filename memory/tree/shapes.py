"""What a read of the tree answers with."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from memory.shapes import MemoryData, Step

Kind = Literal["root", "type", "topic", "memory"]


class Child(TypedDict):
    id: str
    kind: Kind
    label: str
    size: int
    themes: list[str]
    medoid_text: str | None
    is_leaf: bool
    owner: str | None
    """Whose space it is in; null for the caller's own, and for a type."""
    origin: str | None
    """Who gave its medoid, if that is a copy."""


class Parent(TypedDict):
    id: str
    weight: float


class Card(TypedDict):
    id: str
    kind: Kind
    label: str
    size: int
    type: str | None
    collection: str | None
    owner: str | None
    themes: list[str]
    entities: list[str]
    medoid: MemoryData | None
    path: list[Step]
    """From the root, without itself."""
    children: list[Child]
    memories: list[MemoryData]
    """A leaf's, the most typical first."""
    next_cursor: str | None
    truncated: bool
    pending: int
    """Memories that wait to be placed."""
    summary: str | None
    memory: NotRequired[MemoryData]
    parents: NotRequired[list[Parent]]
    novelty: NotRequired[float | None]
