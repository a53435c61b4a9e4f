from typing import Annotated, Self

from django.utils import timezone
from pydantic import AfterValidator, Field, model_validator

from core import limits
from core.arguments import Arguments, Id, Name, Time
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory.arguments import Label, Query
from memory.decisions import rendering
from memory.decisions.premises import Viewpoint
from memory.decisions.presenting import describe_decision
from memory.decisions.recalling import recall_decisions
from memory.decisions.recording import record_decision, record_outcome
from memory.decisions.shapes import Applied, Precedents, Recorded
from memory.models import Cause
from memory.rendering import redaction

Ids = Annotated[list[Id], Field(max_length=limits.TAGS)]
Remark = Annotated[str, Field(max_length=limits.QUERY_CHARS), AfterValidator(str.strip)]


class RecordArguments(Arguments):
    scenario: Query = Field(description="What had to be decided. Name who or what it is about.")
    choice: Query
    reasoning: Remark | None = None
    premises: Ids | None = Field(None, description="Ids of the memories that it rests on.")
    caused_by: Ids | None = Field(None, description="Ids of decisions that made it necessary.")
    influenced_by: Ids | None = Field(None, description="Ids of decisions that shaped it.")
    rewrite: bool = Field(False, description="Have the language model derive a general strategy.")
    collection: Label = Field(None, description="'default' if omitted.")
    redact: bool = Field(True, description="False keeps keys, tokens and passwords as given.")


class RecallArguments(Arguments):
    situation: Query = Field(description="What has to be decided now.")
    k: int = Field(8, ge=1, le=limits.HITS)
    generalize: bool = Field(False, description="Also match strategies, with no shared entity.")
    as_known_then: bool = Field(False, description="Judge each by what was known when it was made.")
    include_all: bool = Field(False, description="Also give obsolete and unrelated ones.")
    collection: Name | None = Field(None, description="Every collection if omitted.")
    as_of: Time | None = Field(None, description="Judge by what was true at this time.")
    known_at: Time | None = Field(None, description="Judge by what was recorded by this time.")


class OutcomeArguments(Arguments):
    id: Id
    held: bool | None = Field(None, description="Whether it proved right when it was applied.")
    actual_choice: Remark | None = Field(None, description="What was chosen this time.")
    reasoning: Remark | None = Field(None, description="Why, if the choice was a different one.")
    redact: bool = Field(True, description="False keeps keys, tokens and passwords as given.")

    @model_validator(mode="after")
    def _says_what_happened(self) -> Self:
        if self.held is None and not self.actual_choice:
            raise ValueError("Say how it went: give held, actual_choice, or both")
        return self


@tool(title="Record a decision", capability="decisions", effect=Effect.ADDS, idempotent=False)
def decision_record(caller: Caller, args: RecordArguments) -> Reply[Recorded]:
    """Record what was decided, why, and the memories it rests on, so that it can serve as a
    precedent and is flagged when one of them changes."""
    uid, notes = record_decision(
        caller=caller,
        scenario=args.scenario,
        choice=args.choice,
        reasoning=args.reasoning,
        premises=args.premises or [],
        causes={
            Cause.Kind.CAUSED: args.caused_by or [],
            Cause.Kind.INFLUENCED: args.influenced_by or [],
        },
        collection=args.collection,
        rewrite=args.rewrite,
        redacting=args.redact,
    )
    data = Recorded(
        **describe_decision(caller, uid), redacted=notes.redacted, warnings=notes.warnings
    )
    pending = ["Its strategy is pending."] if data["rewrite"] == "pending" else []
    said = [f"Recorded as {uid}.", *pending, *redaction(notes.redacted), *notes.warnings]
    return Reply(" ".join(said), data)


@tool(title="Find precedents", capability="decisions")
def decision_recall(caller: Caller, args: RecallArguments) -> Reply[Precedents]:
    """Before deciding, find earlier decisions that bear on the situation. Each has a verdict:
    applicable, or review, with what its premises were and what they are now."""
    now = timezone.now()
    found = recall_decisions(
        caller=caller,
        situation=args.situation,
        collection=args.collection,
        viewpoint=Viewpoint(args.as_of or now, args.known_at or now, args.as_known_then),
        k=args.k,
        generalize=args.generalize,
        include_all=args.include_all,
    )
    return Reply(rendering.precedents(found), found)


@tool(title="Record an outcome", capability="decisions", effect=Effect.ADDS, idempotent=False)
def decision_outcome(caller: Caller, args: OutcomeArguments) -> Reply[Applied]:
    """Say whether a precedent held when it was applied, which moves its confidence. A different
    actual_choice is recorded as a new decision, and offered first from then on."""
    instead, notes = record_outcome(
        caller=caller,
        uid=args.id,
        held=args.held,
        actual_choice=args.actual_choice,
        reasoning=args.reasoning,
        redacting=args.redact,
    )
    data = Applied(
        **describe_decision(caller, args.id),
        instead=instead,
        redacted=notes.redacted,
        warnings=notes.warnings,
    )
    said = ["Noted: held {held} of {applied}, confidence {confidence:.2f}.".format_map(data)]
    if instead:
        said.append(f"The different choice is recorded as {instead}.")
    return Reply(" ".join([*said, *redaction(notes.redacted), *notes.warnings]), data)
