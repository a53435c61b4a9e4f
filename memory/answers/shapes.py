"""What the answering tools answer with."""

from typing import Literal

from typing_extensions import TypedDict

from memory.shapes import Hit, MemoryData
from memory.text.asking import Kind


class Item(TypedDict):
    name: str
    ids: list[str]
    """The memories that name it."""


class Gathered(TypedDict):
    hits: list[Hit]
    count: int
    """Of `hits`. Several may tell of one item, and one of several."""
    items: list[Item]
    truncated: bool
    refusal: str | None
    warnings: list[str]


class Citation(Hit):
    quote: str


class Dispute(TypedDict):
    """Two memories that both stand, and cannot both be right."""

    cited: MemoryData
    other: MemoryData


class Answer(TypedDict):
    answer: str
    kind: Kind
    known: bool
    """Whether memory holds the answer. Outside knowledge does not count."""
    value: str | None
    """The person, date or number alone, where it was read from a quote."""
    items: list[Item]
    citations: list[Citation]
    """[1] in the answer is the first."""
    conflicts: list[Dispute]
    method: Literal["quoted", "written"]
    outside_knowledge: str | None
    """What the model added of its own, unchecked."""
    truncated: bool
    warnings: list[str]


class Decomposed(TypedDict):
    statements: list[str]
    ids: list[str]
    """If they were stored, one for each statement."""
    method: Literal["rules", "written"]
    origin: str | None
    owner: str | None
    """This and `origin` are those of the memory that was split."""
    warnings: list[str]
