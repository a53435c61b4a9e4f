"""What a companion asks, and what it reports."""

from typing import Annotated, Literal

from pydantic import Field

from core import limits
from core.arguments import Arguments, Id, Name, Time
from memory.arguments import Boosts, Intent

Short = Annotated[str, Field(max_length=500)]
Digest = Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{0,64}$")]
Output = Annotated[str, Field(max_length=limits.OUTPUT_CHARS)]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class InRepository(Arguments):
    repository: Name = Field(description="Its collection, such as repo/github.com/acme/shop.")


class ContextArguments(InRepository):
    starting: bool = Field(False, description="Adds the standard rules and the latest work.")
    prompt: str = Field("", max_length=limits.QUERY_CHARS)
    failure: Digest = Field("", description="A failure's signature, to get its lesson alone.")
    intent: Intent | None = Field(None, description="Read from the prompt if omitted.")
    boosts: Boosts = {}
    tokens: int = Field(600, ge=0, le=25_000, description="Mandatory rules may exceed it.")
    fill: float = Field(0, ge=0, le=1, description="How full the context is.")
    seen: list[Id] = Field([], max_length=1_000, description="What is in the context already.")


class AnchorsArguments(InRepository):
    id: Id | None = Field(None, description="Only this memory's.")


class Report(Arguments):
    id: Digest = Field(min_length=1, description="An event that is sent again counts once.")
    kind: Literal["injected", "lesson", "work", "compressed", "snapshot", "checked"]
    at: Time
    session: Digest = ""
    subject: Short = Field("", description="The command; for `work`, what was asked.")
    outcome: Short = Field("", description="A lesson's error, or how the work ended.")
    signature: Digest = Field("", description="The same for each time that a failure recurs.")
    instead: Short = Field("", description="The command that worked, if it was another.")
    steps: list[Short] = Field([], max_length=50, description="The commands that were run.")
    files: list[Short] = Field([], max_length=50, description="Those that were edited.")
    anchors: list[Name] = Field([], max_length=50)
    digests: dict[Name, Digest] = Field(
        {}, max_length=limits.ANCHORS, description="Each anchor's code now; empty if it is gone."
    )
    ids: list[Id] = Field([], max_length=500, description="What was injected, or verified.")
    strategy: str = Field("", max_length=40)
    tokens_before: Count = 0
    tokens_after: Count = 0
    before: Output = ""
    after: Output = ""


class ReportArguments(InRepository):
    events: list[Report] = Field(min_length=1, max_length=limits.REPORTS)
