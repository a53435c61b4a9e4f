"""What the agents' tools answer with."""

from typing_extensions import TypedDict

from memory.shapes import Added, Hit


class AgentHit(Hit):
    agent: str
    """The name of the agent whose memory it is."""


class Asked(TypedDict):
    hits: list[AgentHit]
    asked: list[str]
    """The names of the agents whose memories were searched."""
    refusal: str | None
    warnings: list[str]


class OfferData(TypedDict):
    id: str
    memory_id: str
    """In the sender's space."""
    sender: str
    recipient: str
    note: str
    collection: str
    """The recipient's collection that a copy goes to."""
    status: str
    """`open`, `accepted` or `declined`."""
    created_at: str
    expires_at: str


class OfferList(TypedDict):
    offers: list[OfferData]
    total: int
    next_cursor: str | None


class ResolvedOffer(OfferData):
    copy: Added | None
    """What accepting stored; null if it was declined."""
