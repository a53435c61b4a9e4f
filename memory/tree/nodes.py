"""A tree in working memory: only the part that a change touches is read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.ids import new_id
from memory.tree.vectors import centroids, unpack


@dataclass(slots=True, eq=False)
class Member:
    pk: int
    vector: bytes
    wording: str
    stored_in: int | None = None


@dataclass(slots=True, eq=False)
class Node:
    """Its first fields are the columns of a `Topic`."""

    pk: int | None = None
    parent_pk: int | None = None
    uid: str = field(default_factory=new_id)
    is_leaf: bool = True
    size: int = 0
    label: str = ""
    themes: list[str] = field(default_factory=list)
    entities: list[str] = field(default_factory=list)
    medoid: int | None = None
    total: bytes = b""
    medoid_vector: bytes = b""
    wording: str = ""
    changes: int = 0

    children: list["Node"] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    is_open: bool = True
    """Whether its children, or its members, have been read."""
    is_stale: bool = True
    """Whether what it holds has changed since it was summed up."""
    stored: tuple[Any, ...] = ()
    """Its row as it was read."""

    def walk(self) -> Iterator["Node"]:
        """Itself and what has been read below it, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()

    def held(self) -> list[Member]:
        return [member for node in self.walk() for member in node.members]


def member_vectors(members: Iterable[Member]) -> np.ndarray:
    return unpack([member.vector for member in members])


def node_vectors(nodes: Iterable[Node]) -> np.ndarray:
    return centroids([node.total for node in nodes])
