"""Recording a decision, and how it went when it was applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import llm
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from fernery.secrets import redact
from memory.access import no_such_memory, writable_collection
from memory.chores import request_chore
from memory.decisions.access import decisions_of, get_decision, lock_places, no_such_decision
from memory.decisions.matching import Words, name_terms
from memory.decisions.premises import Viewpoint, standings
from memory.decisions.vectors import embed_decisions
from memory.embedding.base import ModelUnavailable
from memory.models import Cause, Chore, Decision, Hidden, Memory, Outcome, Premise
from memory.writing.identity import normalise

Place = tuple[int, str]
_NO_MODEL = "No strategy will be written: no language model is configured."


@dataclass(slots=True)
class Notes:
    """What the caller should hear of a write."""

    redacted: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def scrub(self, text: str) -> str:
        text, kinds = redact(text)
        self.redacted = sorted({*self.redacted, *kinds})
        return text


def record_decision(
    *,
    caller: Caller,
    scenario: str,
    choice: str,
    reasoning: str | None,
    premises: Sequence[str],
    causes: Mapping[Cause.Kind, Sequence[str]],
    collection: str | None,
    rewrite: bool,
    redacting: bool,
) -> tuple[str, Notes]:
    name, notes = writable_collection(caller, collection), Notes()
    clean = notes.scrub if redacting else str
    decision = Decision(
        space_id=caller.space.pk,
        scenario=clean(scenario),
        choice=clean(choice),
        reasoning=clean(reasoning) if reasoning else None,
    )
    if rewrite and llm.is_configured():
        decision.rewrite = Decision.Rewrite.PENDING
    elif rewrite:
        notes.warnings.append(_NO_MODEL)
    _embed(decision, notes)
    memories = _readable_memories(caller).filter(uid__in=premises)
    earlier = decisions_of(caller).filter(uid__in=[uid for ids in causes.values() for uid in ids])
    with transaction.atomic():
        places = {(caller.space.pk, name), *_places(memories), *_places(earlier)}
        decision.collection_id = lock_places(caller.space.pk, places)[name]
        now = timezone.now()
        found = {memory.uid: memory for memory in _still_in(places, memories)}
        _save(decision, [_premise(found, uid, now) for uid in dict.fromkeys(premises)], now)
        _link(decision, causes, dict(earlier.values_list("uid", "pk")))
        if decision.rewrite:
            request_chore(caller.space.pk, Chore.Kind.REWRITE)
    return decision.uid, notes


def record_outcome(
    *,
    caller: Caller,
    uid: str,
    held: bool | None,
    actual_choice: str | None,
    reasoning: str | None,
    redacting: bool,
) -> tuple[str | None, Notes]:
    """Returns the id of the decision that records a different choice, if there was one."""
    old, notes = get_decision(caller, uid), Notes()
    clean = notes.scrub if redacting else str
    new = None
    if actual_choice and normalise(choice := clean(actual_choice)) != normalise(old.choice):
        new = Decision(
            space_id=old.space_id,
            collection_id=old.collection_id,
            replaces=old,
            scenario=old.scenario,
            choice=choice,
            reasoning=clean(reasoning) if reasoning else None,
        )
        _embed(new, notes)
    with transaction.atomic():
        places = {(old.space_id, old.collection.name), *_places(_holding(caller, old))}
        lock_places(caller.space.pk, places)
        if get_decision(caller, uid).dismissed_at:
            raise Conflict(f"The decision {uid} is dismissed. Restore it with memory_dismiss.")
        now = timezone.now()
        if new and (known := _same_replacement(old, new)):
            new = known
        elif new:
            _save(new, _still_in(places, _holding(caller, old)), now)
        held = new is None if held is None else held
        Outcome.objects.create(decision=old, held=held, instead=new, recorded_at=now)
    return (new.uid if new else None), notes


def _embed(decision: Decision, notes: Notes) -> None:
    try:
        vars(decision).update(embed_decisions([decision])[0])
    except ModelUnavailable as problem:
        notes.warnings.append(f"Stored, but ranked by keyword until it is embedded: {problem}")


def _readable_memories(caller: Caller) -> QuerySet[Memory]:
    memories = Memory.objects.filter(space_id__in=[space.pk for space in caller.readable])
    return memories.filter(collection__name=caller.collection) if caller.collection else memories


def _places(rows: QuerySet[Memory] | QuerySet[Decision]) -> set[Place]:
    return set(rows.values_list("space_id", "collection__name"))


def _still_in(locked: set[Place], memories: QuerySet[Memory]) -> list[Memory]:
    if _places(memories) - locked:
        raise Conflict("A premise was moved to another collection just now. Try again.")
    return list(memories.defer("text", "metadata").order_by("pk"))


def _premise(found: Mapping[str, Memory], uid: str, now: datetime) -> Memory:
    if (memory := found.get(uid)) is None:
        raise no_such_memory(uid)
    end = memory.valid_until
    if memory.hidden == Hidden.DISMISSED:
        raise InvalidArgument(f"premises: {uid} is dismissed. Restore it, or leave it out.")
    if memory.corrected_at or (end and (end <= now or end == memory.valid_from)):
        raise InvalidArgument(
            f"premises: {uid} no longer holds, and a decision cannot rest on history. "
            "Name the version that holds now, which memory_history lists, or leave it out."
        )
    return memory


def _holding(caller: Caller, decision: Decision) -> QuerySet[Memory]:
    """A decision's premises in the versions that hold now."""
    premises = standings(caller, [decision.pk], Viewpoint.present())[decision.pk]
    return _readable_memories(caller).filter(pk__in=[each.now.pk for each in premises if each.now])


def _same_replacement(old: Decision, new: Decision) -> Decision | None:
    others = old.replacements.filter(dismissed_at=None).only("uid", "choice", "replaces")
    return next((each for each in others if normalise(each.choice) == normalise(new.choice)), None)


def _save(decision: Decision, premises: Iterable[Memory], now: datetime) -> None:
    scenario, choice = Words(decision.scenario), Words(decision.choice)
    names = name_terms([*scenario.entities, *choice.entities])
    decision.terms = sorted(scenario.terms | choice.terms | names)
    decision.recorded_at = now
    decision.save()
    Premise.objects.bulk_create(
        Premise(decision=decision, memory=each, relied_at=now, terms=[*name_terms(each.entities)])
        for each in premises
    )


def _link(
    decision: Decision, causes: Mapping[Cause.Kind, Sequence[str]], pks: Mapping[str, int]
) -> None:
    named = [(kind, uid) for kind, uids in causes.items() for uid in dict.fromkeys(uids)]
    for _, uid in named:
        if uid not in pks:
            raise no_such_decision(uid)
    Cause.objects.bulk_create(
        Cause(decision=decision, earlier_id=pks[uid], kind=kind) for kind, uid in named
    )
