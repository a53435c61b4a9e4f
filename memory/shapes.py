"""What the memory tools answer with."""

from typing import Any, NotRequired

from typing_extensions import TypedDict


class AttachmentData(TypedDict):
    id: str
    name: str
    media_type: str
    size: int
    sha256: str
    url: str | None
    """Null for a placeholder, whose bytes a bundle left out."""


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
    impersonal: bool
    """Whether its owner lets it be published."""
    importance: float | None
    verified_at: str | None
    at: str
    valid_from: str
    valid_until: str | None
    recorded_at: str
    about_from: str | None
    """With `about_until`, the period its text speaks of: "yesterday" is the day before `at`."""
    about_until: str | None
    attachments: list[AttachmentData]
    origin: str | None
    """Who gave it, if it is a copy of a memory in another space."""
    outdated: str | None
    """For a shared copy, whether its original has since been corrected, superseded or edited."""
    owner: str | None
    """Whose space it is in; null for the caller's own."""


class UpdatedMemory(MemoryData):
    redacted: list[str]


class Added(TypedDict):
    id: str
    status: str
    superseded: list[str]
    why: dict[str, str]
    """For each id in `superseded` and `conflicts`, the reason."""
    conflicts: list[MemoryData]
    flagged: list[str]
    """Decisions that rest on what this superseded."""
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


class Via(TypedDict):
    id: str
    """The memory from which it was reached."""
    kind: str
    """The kind of edge, or `words` for rare words in common."""


class Hit(MemoryData):
    score: float
    relevance: float
    match: str
    conflicts: list[MemoryData]
    explain: NotRequired[HitExplanation]
    via: NotRequired[Via]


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


class Step(TypedDict):
    """A node on the way down the topic tree."""

    id: str
    label: str


class Recalled(TypedDict):
    hits: list[Hit]
    refusal: str | None
    warnings: list[str]
    explain: NotRequired[Explanation]
    path: NotRequired[list[Step]]
    """With `beam`: from the root to the best hit's topic."""


class Context(TypedDict):
    context: str
    ids: list[str]
    warnings: list[str]


class Listing(TypedDict):
    items: list[MemoryData]
    next_cursor: str | None


class Dismissed(TypedDict):
    """The whole memory or decision, of which these fields are common to both."""

    id: str
    status: str


class Change(TypedDict):
    at: str
    reason: str


class Version(MemoryData):
    known_from: str
    known_until: str | None
    """When it was corrected or edited; null while this text is still believed of its interval."""
    superseded_by: str | None
    why: str | None
    changes: list[Change]


class History(TypedDict):
    versions: list[Version]
    truncated: bool


class Snapshot(TypedDict):
    as_of: str
    known_at: str
    items: list[MemoryData]
    next_cursor: str | None


class ConflictData(TypedDict):
    id: str
    earlier: MemoryData
    later: MemoryData
    why: str
    raised_at: str
    status: str
    kept: str | None
    settled_by: str | None
    settled_at: str | None


class Conflicts(TypedDict):
    conflicts: list[ConflictData]
    total: int
    next_cursor: str | None


class Diagnostics(TypedDict):
    redundancy: float
    """The share of pairs that are near-duplicates."""
    novelty: float
    entropy: float
    """Of `histogram`, from 0 to 1."""
    dimension: float | None
    """The correlation dimension; null with too few distinct memories."""
    pressure: float
    sampled: int
    """How many memories these figures come from."""
    histogram: list[int]
    """Pairs by similarity, in equal steps from 0 to 1."""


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
    diagnostics: NotRequired[Diagnostics]
