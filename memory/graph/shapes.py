"""What the graph's reads answer with."""

from typing_extensions import TypedDict

from memory.shapes import MemoryData


class NodeData(TypedDict):
    id: str
    text: str
    """Its beginning."""
    title: str | None
    type: str
    kind: str | None
    at: str
    valid_from: str
    valid_until: str | None
    status: str
    pinned: bool
    collection: str
    origin: str | None
    owner: str | None
    novelty: float | None


class EdgeData(TypedDict):
    source: str
    target: str
    kind: str
    weight: float


class Graph(TypedDict):
    nodes: list[NodeData]
    edges: list[EdgeData]
    truncated: bool
    why: str | None
    """What was left out, or why there is no path."""


class Parent(TypedDict):
    id: str
    weight: float


class Linked(NodeData):
    weight: float
    outgoing: bool
    """Whether the opened memory is the edge's source."""


class Opened(TypedDict):
    memory: MemoryData
    inside: NodeData | None
    children: list[NodeData]
    links: dict[str, list[Linked]]
    """By kind of edge, less nesting and derivation."""
    parents: list[Parent]
    novelty: float | None
    derived_from: list[NodeData]
    derivations: list[NodeData]
    truncated: bool
    why: str | None


class Nested(TypedDict):
    id: str
    parent: str | None


class Reached(MemoryData):
    score: float
    """Its share of the walk."""
    via: EdgeData
    """The edge by which most of that came."""


class Explored(TypedDict):
    seeds: list[str]
    hits: list[Reached]
    truncated: bool
    why: str | None
