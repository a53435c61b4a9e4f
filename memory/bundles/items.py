"""The bundle's format: its sections, and what an item of each may hold.

An item says which names it takes and which it refers to, so one check covers every section.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from core import limits
from core.arguments import LongName, Name, Time, parse_arguments
from memory.arguments import EvidenceName, Label, LongLabel, Metadata, Query, Text, TypeName
from memory.index.layout import THREAD_SLOTS
from memory.ingest.arguments import IngestArguments, shaping
from memory.models import DEFAULT_COLLECTION

FORMAT = "fernery-bundle"
VERSION = 1

Ref = Annotated[int, Field(ge=1, lt=2**53)]
"""Names a memory, decision or source within one bundle."""
Tally = Annotated[int, Field(ge=0, le=2**30)]
Size = Annotated[int, Field(ge=0, lt=2**53)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Phrase = Annotated[str, Field(max_length=limits.LONG_NAME_CHARS)]
StatusName = Literal["current", "superseded", "expired"]
# Repeats add their tags and entities together, so a memory can have more than one add may give.
Gathered = Annotated[list[Name], Field(max_length=limits.GATHERED_NAMES)]


class Item(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _note_unknown_fields(cls, given: Any, info: ValidationInfo) -> Any:
        if info.context is not None and isinstance(given, dict):
            info.context.update(given.keys() - cls.model_fields.keys())
        return given

    def takes(self) -> Iterator[str]:
        """What no other item may have."""
        return iter(())

    def needs(self) -> Iterator[str]:
        """What must be somewhere in the bundle."""
        return iter(())

    def follows(self) -> Iterator[str]:
        """What must come before it."""
        return iter(())

    @property
    def handle(self) -> str | None:
        """What it is looked up by, within its section."""
        return None


class CollectionItem(Item):
    name: Name
    description: Annotated[str, Field(max_length=limits.TEXT_CHARS)] = ""

    def takes(self) -> Iterator[str]:
        yield f"collection {self.name!r}"


class FileItem(Item):
    sha256: Sha256
    size: Size
    media_type: Annotated[str, Field(pattern=r"^[a-z]{1,20}/[a-z0-9.+-]{1,100}$")]
    data: str | None = None

    def takes(self) -> Iterator[str]:
        yield f"file {self.sha256}"

    @property
    def handle(self) -> str:
        return self.sha256


class AttachmentItem(Item):
    name: Name
    sha256: Sha256


class Content(Item):
    """The fields of a memory whose earlier values a revision keeps."""

    text: Text = ""
    type: TypeName = "semantic"
    kind: Label = None
    title: LongLabel = None
    author: Label = None
    thread: Label = None
    source: LongLabel = None
    page: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    url: LongLabel = None
    tags: Gathered = []
    metadata: Metadata = {}
    entities: Gathered = []
    external_id: LongLabel = None
    key: Label = None
    evidence: EvidenceName = "direct"
    evidence_count: Tally = 1
    pinned: bool = False
    impersonal: bool = False
    importance: Annotated[float, Field(ge=0, le=1)] | None = None
    verified_at: Time | None = None


class Earlier(Content):
    """Only the fields that are set count."""

    at: Time = None  # type: ignore[assignment]
    about_from: Time | None = None
    about_until: Time | None = None


class MemoryItem(Content):
    ref: Ref
    collection: Name = DEFAULT_COLLECTION
    text: Text
    origin: Label = None
    origin_seal: Label = None
    helpful: Tally = 0
    unhelpful: Tally = 0
    at: Time
    valid_from: Time
    valid_until: Time | None = None
    stated_until: Time | None = None
    restated: Annotated[list[Time], Field(max_length=limits.TAGS)] = []
    recorded_at: Time
    revised_at: Time
    corrected_at: Time | None = None
    status: StatusName = "current"
    hidden: Literal["dismissed", "archived"] | None = None
    contested: bool = False
    successor: Ref | None = None
    succession: Phrase | None = None
    lineage: Ref | None = None
    position: Annotated[int, Field(ge=0, lt=THREAD_SLOTS)] | None = None
    attachments: Annotated[list[AttachmentItem], Field(max_length=limits.GATHERED_NAMES)] = []

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if any(end and end < self.valid_from for end in (self.valid_until, self.stated_until)):
            raise ValueError("it ends before its valid_from")
        if self.status == "current" and (self.successor or self.corrected_at):
            raise ValueError("a current memory can have no successor and no corrected_at")
        if self.status != "current" and not (self.valid_until or self.corrected_at):
            raise ValueError(f"it is {self.status}, and so needs a valid_until or a corrected_at")
        return self

    def takes(self) -> Iterator[str]:
        yield f"memory {self.ref}"
        if self.status == "current" and self.key:
            yield f"the current memory under the key {self.key!r} in {self.collection!r}"
        if self.status == "current" and self.external_id and not self.origin:
            yield f"external id {self.external_id!r} of {self.source!r} in {self.collection!r}"

    def needs(self) -> Iterator[str]:
        yield from (f"memory {ref}" for ref in {self.successor, self.lineage} - {None, self.ref})
        yield from (f"file {each.sha256}" for each in self.attachments)

    @property
    def handle(self) -> str:
        return str(self.ref)


class RevisionItem(Item):
    memory: Ref
    known_from: Time
    known_until: Time
    reason: Phrase
    status: StatusName
    valid_from: Time
    valid_until: Time | None = None
    fields: Earlier = Field(default_factory=Earlier)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.known_until < self.known_from:
            raise ValueError("its known_until is before its known_from")
        return self

    def needs(self) -> Iterator[str]:
        yield f"memory {self.memory}"

    @property
    def handle(self) -> str:
        return str(self.memory)


class ConflictItem(Item):
    earlier: Ref
    later: Ref
    why: Phrase
    raised_at: Time
    kept: Literal["earlier", "later", "both"] | None = None
    settled_by: Literal["rule", "model", "caller"] | None = None
    settled_at: Time | None = None
    judged_at: Time | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.earlier == self.later:
            raise ValueError("a memory cannot conflict with itself")
        if len({each is None for each in (self.kept, self.settled_by, self.settled_at)}) > 1:
            raise ValueError("give all of kept, settled_by and settled_at, or none")
        return self

    def takes(self) -> Iterator[str]:
        yield f"the conflict of memories {self.earlier} and {self.later}"

    def needs(self) -> Iterator[str]:
        yield from (f"memory {self.earlier}", f"memory {self.later}")


class NestingItem(Item):
    memory: Ref
    parent: Ref

    def takes(self) -> Iterator[str]:
        yield f"the nesting of memory {self.memory}"

    def needs(self) -> Iterator[str]:
        yield from (f"memory {self.memory}", f"memory {self.parent}")


class DerivationItem(Item):
    memory: Ref
    origin: Ref

    def needs(self) -> Iterator[str]:
        yield from (f"memory {self.memory}", f"memory {self.origin}")


class PremiseItem(Item):
    memory: Ref | None
    relied_at: Time


Links = Annotated[list[Ref], Field(max_length=limits.TAGS)]


class DecisionItem(Item):
    ref: Ref
    collection: Name = DEFAULT_COLLECTION
    scenario: Query
    choice: Query
    reasoning: Annotated[str, Field(max_length=limits.QUERY_CHARS)] | None = None
    recorded_at: Time
    dismissed_at: Time | None = None
    rewrite: Literal["pending", "done", "rejected"] | None = None
    strategy: Text | None = None
    replaces: Ref | None = None
    caused_by: Links = []
    influenced_by: Links = []
    premises: Annotated[list[PremiseItem], Field(max_length=limits.TAGS)] = []

    def takes(self) -> Iterator[str]:
        yield f"decision {self.ref}"

    def needs(self) -> Iterator[str]:
        return (f"memory {each.memory}" for each in self.premises if each.memory)

    def follows(self) -> Iterator[str]:
        return (f"decision {ref}" for ref in self.earlier)

    @property
    def earlier(self) -> list[int]:
        return [ref for ref in (self.replaces, *self.caused_by, *self.influenced_by) if ref]


class OutcomeItem(Item):
    decision: Ref
    held: bool
    instead: Ref | None = None
    recorded_at: Time

    def needs(self) -> Iterator[str]:
        return (f"decision {ref}" for ref in (self.decision, self.instead) if ref)


def _as_for_an_ingest(options: dict[str, Any]) -> dict[str, Any]:
    """A refresh acts on them, so they pass the checks that a caller's would."""
    given = shaping(options)
    checked = parse_arguments(IngestArguments, given | {"search": "anything"})
    return checked.model_dump(include=set(given), exclude_none=True)


class SourceItem(Item):
    ref: Ref
    collection: Name = DEFAULT_COLLECTION
    name: LongName
    format: Annotated[str, Field(max_length=limits.NAME_CHARS)] = ""
    size: Size = 0
    digest: Phrase = ""
    options: Annotated[dict[str, Any], AfterValidator(_as_for_an_ingest)] = {}
    created_at: Time
    loaded_at: Time | None = None
    url: Annotated[str, Field(pattern="(?i)^https?://", max_length=limits.QUERY_CHARS)] | None = (
        None
    )
    query: Query | None = None

    def takes(self) -> Iterator[str]:
        yield from (f"source {self.ref}", f"source {self.name!r} in {self.collection!r}")

    @property
    def handle(self) -> str:
        return str(self.ref)


class PieceItem(Item):
    source: Ref
    memory: Ref | None
    identity: UUID
    digest: UUID
    part: UUID | None = None
    scope: UUID | None = None

    def takes(self) -> Iterator[str]:
        yield f"piece {self.identity} of source {self.source}"

    def needs(self) -> Iterator[str]:
        yield f"source {self.source}"
        if self.memory:
            yield f"memory {self.memory}"


SECTIONS: dict[str, type[Item]] = {
    "collections": CollectionItem,
    "files": FileItem,
    "memories": MemoryItem,
    "revisions": RevisionItem,
    "derivations": DerivationItem,
    "nesting": NestingItem,
    "conflicts": ConflictItem,
    "decisions": DecisionItem,
    "outcomes": OutcomeItem,
    "sources": SourceItem,
    "pieces": PieceItem,
}


def columns(item: type[Item], *, but: tuple[str, ...] = ()) -> list[str]:
    """The fields of an item that are columns of its row, under the same names."""
    return [name for name in item.model_fields if name not in ("ref", "collection", *but)]
