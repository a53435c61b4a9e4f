"""The arguments that several memory tools share: a memory's fields, and the filters."""

from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, model_validator

from core import limits
from core.arguments import Arguments, EndTime, Id, LongName, Name, Time
from core.errors import TooLarge
from core.uploads import FileData

TypeName = Literal["semantic", "episodic", "procedural"]
EvidenceName = Literal["direct", "inferred", "manual", "system"]

Intent = Literal["read", "edit", "debug", "discover"]

_LONGEST_TTL_DAYS = 365_000


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _label(value: Any) -> Any:
    """Forms and models send "" for nothing, and programs send numbers as ids."""
    if isinstance(value, str) and not value.strip():
        return None
    return str(value) if type(value) is int else value


def _small_enough(metadata: dict[str, Any]) -> dict[str, Any]:
    try:
        size = len(orjson.dumps(metadata))
    except orjson.JSONEncodeError:
        raise ValueError("whole numbers must fit in 64 bits; send larger ones as text") from None
    if size > limits.METADATA_BYTES:
        raise TooLarge(
            f"metadata is {size:,} bytes, and may be at most {limits.METADATA_BYTES:,}. "
            "Put long content in the text."
        )
    return metadata


Text = Annotated[str, Field(max_length=limits.TEXT_CHARS), AfterValidator(_not_blank)]
Query = Annotated[str, Field(max_length=limits.QUERY_CHARS), AfterValidator(_not_blank)]
Label = Annotated[Name | None, BeforeValidator(_label)]
LongLabel = Annotated[LongName | None, BeforeValidator(_label)]
Names = Annotated[list[Name], Field(max_length=limits.TAGS)]
Boosts = Annotated[
    dict[Name, Annotated[float, Field(ge=-10, le=10)]], Field(max_length=limits.TAGS)
]
Metadata = Annotated[dict[str, Any], AfterValidator(_small_enough)]


class GivenFile(Arguments):
    filename: LongLabel = Field(None, validation_alias=AliasChoices("filename", "name"))
    data: FileData | None = Field(None, description="Base64.")
    id: Id | None = Field(None, description="Instead, an attachment to keep.")

    @model_validator(mode="before")
    @classmethod
    def _as_it_was_shown(cls, given: Any) -> Any:
        """An attachment may be sent back just as a memory showed it."""
        is_shown = isinstance(given, dict) and given.keys() >= {"id", "sha256"}
        return {"id": given["id"]} if is_shown and "data" not in given else given

    @model_validator(mode="after")
    def _new_or_kept(self) -> Self:
        if bool(self.id) == bool(self.data) or (self.id and self.filename):
            raise ValueError("give filename and data for a new file, or id alone to keep one")
        if self.data and not self.data.size:
            raise ValueError("the file is empty. Send its bytes in data, as base64")
        return self


class MemoryFields(Arguments):
    """Every writable field but the text."""

    type: TypeName | None = Field(
        None, description="semantic: a fact (default); episodic: an event; procedural: a rule."
    )
    kind: Label = Field(None, description="Any word, such as note, email or lesson.")
    title: LongLabel = None
    author: Label = Field(None, description="Who said it.")
    thread: Label = Field(None, description="The conversation it belongs to.")
    source: LongLabel = Field(None, description="The file, feed or import it came from.")
    page: int | None = Field(None, ge=0, lt=2**31)
    url: LongLabel = None
    collection: Label = Field(None, description="A project or end user; 'default' if omitted.")
    tags: Names | None = None
    metadata: Metadata | None = None
    entities: Names | None = Field(None, description="Names to add to those found in the text.")
    external_id: LongLabel = Field(
        None, description="Your own id. Adding it again, in the same source, updates."
    )
    key: Label = Field(
        None, description="A name such as user/city. Adding under a used key supersedes."
    )
    evidence: EvidenceName | None = Field(
        None, description="direct (default) if it was stated; inferred if you concluded it."
    )
    pinned: bool | None = None
    impersonal: bool | None = Field(None, description="The owner lets it be published.")
    importance: float | None = Field(None, ge=0, le=1)
    verified_at: Time | None = None
    at: Time | None = Field(None, description="When it was said; now if omitted.")
    valid_from: Time | None = Field(None, description="When it became true; `at` if omitted.")
    valid_until: Time | None = Field(None, description="When it stops being true.")
    ttl_days: float | None = Field(
        None, gt=0, le=_LONGEST_TTL_DAYS, description="Days until it stops being true."
    )
    attachments: Annotated[list[GivenFile], Field(max_length=limits.ATTACHMENTS)] | None = None
    redact: bool = Field(True, description="False keeps keys, tokens and passwords as given.")

    @model_validator(mode="after")
    def _one_end(self) -> Self:
        if self.ttl_days is not None and self.valid_until is not None:
            raise ValueError("Give ttl_days or valid_until, not both")
        return self


class NewMemory(MemoryFields):
    text: Text = Field(description="One fact, event or rule, worded to stand alone.")
    supersedes: Annotated[list[Id], Field(max_length=limits.TAGS)] | None = Field(
        None, description="Ids of memories that this one replaces."
    )


Spaces = Annotated[list[Id], Field(max_length=limits.PAGE_ITEMS)] | None


class Filters(Arguments):
    spaces: Spaces = None
    types: list[TypeName] | None = None
    kinds: Names | None = None
    tags: Names | None = Field(None, description="All must match.")
    collection: Name | None = Field(None, description="Every collection if omitted.")
    topics: Annotated[list[Id], Field(max_length=limits.PAGE_ITEMS)] | None = Field(
        None, description="Ids from memory_describe; any may match."
    )
    source: LongName | None = None
    author: Name | None = None
    thread: Name | None = None
    since: Time | None = Field(None, description="Said at or after.")
    until: EndTime | None = Field(None, description="Said at or before.")
    as_of: Time | None = Field(None, description="What was true then; now if omitted.")
    known_at: Time | None = Field(None, description="Going by what had been recorded by then.")
    where: Metadata | None = Field(
        None,
        description='On metadata: {"room": "attic", "floor": {"gte": 3}}, '
        "with eq, ne, gt, gte, lt, lte and in.",
    )


def check_batch_size(texts: list[str]) -> None:
    if (total := sum(map(len, texts))) > limits.BATCH_CHARS:
        raise TooLarge(
            f"The texts total {total:,} characters, and one call may hold at most "
            f"{limits.BATCH_CHARS:,}. Send them in several calls."
        )
