"""What the memory tools answer with."""

from typing import Any, NotRequired

from typing_extensions import TypedDict


class MemoryData(TypedDict):
    id: str
    space: str
    text: str
    type: str
    kind: str | None
    title: str | None
    author: str | None
    thread: str | None
    source: str | None
    page: int | None
    url: str | None
    collection: str
    tags: list[str]
    metadata: dict[str, Any]
    entities: list[str]
    external_id: str | None
    key: str | None
    evidence: str
    evidence_count: int
    status: str
    pinned: bool
    importance: float | None
    verified_at: str | None
    at: str
    valid_from: str
    valid_until: str | None
    recorded_at: str


class UpdatedMemory(MemoryData):
    redacted: list[str]


class Added(TypedDict):
    id: str
    status: str
    superseded: list[str]
    conflicts: list[MemoryData]
    redacted: list[str]
    warnings: list[str]


class AddedMany(TypedDict):
    results: list[Added]


class AddedConversation(AddedMany):
    thread: str


class Deleted(TypedDict):
    deleted: int


class Feedback(TypedDict):
    id: str
    helpful: int
    unhelpful: int


class HitExplanation(TypedDict):
    parts: dict[str, float]
    """The score by term; the parts add up to it."""
    highlights: list[list[int]]
    """Start and end, in `match`, of the words that answered the question's."""


class Hit(MemoryData):
    score: float
    relevance: float
    match: str
    explain: NotRequired[HitExplanation]


class Stage(TypedDict):
    name: str
    ms: float
    count: int
    candidates: list[str]


class Explanation(TypedDict):
    embedded_as: str
    authors: list[str]
    periods: list[list[str]]
    confidence: float
    stages: list[Stage]


class Recalled(TypedDict):
    hits: list[Hit]
    refusal: str | None
    warnings: list[str]
    explain: NotRequired[Explanation]


class Context(TypedDict):
    context: str
    ids: list[str]
    warnings: list[str]


class Listing(TypedDict):
    items: list[MemoryData]
    next_cursor: str | None


class Stats(TypedDict):
    memories: int
    """Those that hold now; `types`, `collections` and `pinned` count the same ones."""
    types: dict[str, int]
    collections: dict[str, int]
    statuses: dict[str, int]
    pinned: int
    passages: int
    embedder: str | None
    unembedded: int
    """Passages that can be found only by keyword until a worker has embedded them."""
    pending_jobs: int
