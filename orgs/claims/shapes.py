"""What the tools for questions and claims answer with."""

from typing import NotRequired

from typing_extensions import TypedDict


class ClaimData(TypedDict):
    """All that ever leaves a department."""

    id: str
    text: str
    kind: str
    owner: str
    scope: str
    """Who may rely on it: `company`, `department`, `project`, or in an answer `asker`."""
    valid_from: str
    valid_until: str | None
    due_at: str | None
    authorised_by: str
    evidence: list[str]
    """An opaque pointer for each root."""
    support: float
    status: str
    disputed: bool


class RootData(TypedDict):
    evidence: list[str]
    who: str | None
    """Null unless the reader also reads the space where it was first given."""
    department: str | None
    is_document: bool
    adds: float
    fell: str | None


class VerifierData(TypedDict):
    member: str
    department: str | None
    adds: float
    is_blind: bool
    """Whether they are unable to look the claim up."""


class RequestData(TypedDict):
    """All that a verifier is shown."""

    id: str
    question: str
    requester: str | None
    answer_goes_to: str
    status: str
    at: str


class VerificationData(TypedDict):
    id: str
    claim: str
    verifier: str
    question: str
    answer: str
    status: str


class DisagreementData(TypedDict):
    id: str
    why: str
    sides: list[ClaimData]


class ClaimDetail(ClaimData):
    roots: list[RootData]
    could_lose: int
    after_losing: list[float]
    """The least support left after losing one root, two, and so on."""
    best_verifiers: list[VerifierData]
    rests_on: list[str]
    memories: list[str]
    verifications: list[VerificationData]
    disagreements: list[DisagreementData]


class BridgeData(TypedDict):
    entity: str
    owners: list[str]
    claims: int


class Claims(TypedDict):
    claim: NotRequired[ClaimDetail]
    items: NotRequired[list[ClaimData]]
    next_cursor: NotRequired[str | None]
    disagreements: NotRequired[list[DisagreementData]]
    bridges: NotRequired[list[BridgeData]]


class Done(TypedDict):
    id: str
    status: str


class ChainStep(TypedDict):
    claim: str
    after: str | None
    via: str | None


class ChainData(TypedDict):
    contributors: list[str]
    steps: list[ChainStep]


class TargetData(TypedDict):
    department: str
    status: str


class QuestionHead(TypedDict):
    id: str
    question: str
    asker: str
    asked_at: str
    expires_at: str
    status: str


class AnswerData(QuestionHead):
    """A question as its asker sees it."""

    scope: str
    budget: int
    targets: list[TargetData]
    claims: list[ClaimData]
    chains: list[ChainData]


class Incoming(QuestionHead):
    """A question as one of its targets sees it."""

    department: str
    would_leave: list[ClaimData]
    left: list[ClaimData]


class Questions(TypedDict):
    answer: NotRequired[AnswerData]
    incoming: NotRequired[Incoming]
    asked: NotRequired[list[QuestionHead]]
    inbox: NotRequired[list[QuestionHead]]
    to_verify: NotRequired[list[RequestData]]
    to_judge: NotRequired[list[VerificationData]]
