"""What the decision tools answer with."""

from typing_extensions import TypedDict


class PremiseData(TypedDict):
    id: str | None
    """Null once erased."""
    state: str
    was: str | None
    """The text that was relied on; null if it is dismissed, erased or not the caller's to read."""
    now: str | None
    """The text that holds now; null if the premise fell with no replacement."""
    now_id: str | None
    owner: str | None
    """Whose space the premise is in; null for the caller's own."""
    origin: str | None
    now_origin: str | None
    """With `origin`, who gave the two texts, if they are copies."""


class Strategy(TypedDict):
    text: str
    derived: bool


class DecisionData(TypedDict):
    id: str
    collection: str
    scenario: str
    choice: str
    reasoning: str | None
    recorded_at: str
    status: str
    verdict: str
    confidence: float
    held: int
    applied: int
    last_applied_at: str | None
    premises: list[PremiseData]
    changed: list[PremiseData]
    caused_by: list[str]
    influenced_by: list[str]
    led_to: list[str]
    replaces: str | None
    replaced_by: list[str]
    strategy: Strategy | None
    rewrite: str | None


class Recorded(DecisionData):
    redacted: list[str]
    warnings: list[str]


class Applied(Recorded):
    instead: str | None
    """The decision that records a different `actual_choice`."""


class Precedent(DecisionData):
    score: float
    matched_by: str | None
    shared: list[str]


class Precedents(TypedDict):
    precedents: list[Precedent]
    warnings: list[str]
