"""What chat answers with and emits. All of it is JSON.

Each change to a conversation is committed with the next `seq`, and emitted afterwards. To follow
one: subscribe, read it, drop events whose `seq` is not above the one read, and apply the rest in
order. After a gap in `seq`, or a `stale` event, read it again.
"""

from collections.abc import Callable
from typing import Literal

from typing_extensions import TypedDict


class UsedMemory(TypedDict):
    id: str
    space: str
    owner: str | None
    """Whose it is, unless the agent's own."""
    text: str
    """The start of its text as it is now. Chat keeps only the id."""


class PartData(TypedDict):
    index: int
    """Its place in the turn's `parts`."""
    kind: Literal["text", "tool"]
    state: str
    """`running`, `done`, `failed`; or, with no text and no arguments, `erased` (a memory was
    deleted) or `withheld` (it drew on a grant or a department that is no longer read)."""
    text: str
    """Markdown for `render_markdown`; for a tool, its result or error, as plain text."""
    tool: str | None
    title: str | None
    """The tool's name for people."""
    arguments: str
    """As the model wrote them, so not always JSON."""
    code: str | None
    """The error code of a failed call."""
    memories: list[UsedMemory]
    ms: float | None


class TurnData(TypedDict):
    id: str
    number: int
    client_id: str
    message: str | None
    """Plain text. Null once it was erased with the memory that it gave."""
    status: str
    """`running`, `done`, `stopped`, `failed` or `interrupted`."""
    code: str | None
    """Why it ended early: an error's code, `limit`, `erased` or `interrupted`."""
    notice: str | None
    """The same for people, as plain text."""
    parts: list[PartData]
    tokens: int
    """0 until it has ended."""
    created_at: str


class Summary(TypedDict):
    id: str
    agent: str
    """Its id."""
    title: str
    """The start of the first message."""
    created_at: str
    updated_at: str


class ConversationData(Summary):
    seq: int
    turns: list[TurnData]


class _Event(TypedDict):
    conversation: str
    seq: int


class TurnEvent(_Event):
    """A turn was posted, or has ended. Add it, or replace the one with its id."""

    type: Literal["turn"]
    turn: TurnData


class PartEvent(_Event):
    """A part began or ended. Add it, or replace the one with its index."""

    type: Literal["part"]
    turn: str
    part: PartData


class DeltaEvent(_Event):
    """More text for a running text part."""

    type: Literal["delta"]
    turn: str
    index: int
    offset: int
    """The part's length before it, in code points."""
    text: str


class StaleEvent(_Event):
    """Read the conversation again: text was erased, a turn was interrupted, or it is gone."""

    type: Literal["stale"]


Event = TurnEvent | PartEvent | DeltaEvent | StaleEvent
Emit = Callable[[Event], None]
