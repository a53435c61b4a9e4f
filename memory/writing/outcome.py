"""What a write did, and the reply that tells of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.caller import Caller
from memory.conflicts.listing import opponents
from memory.decisions.links import resting_on
from memory.models import Memory
from memory.reading.scope import scope_of
from memory.shapes import Added


@dataclass(slots=True)
class Outcome:
    memory: Memory
    status: str
    superseded: list[Memory] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def report(caller: Caller, outcomes: Sequence[Outcome]) -> list[Added]:
    contested = [each.memory.pk for each in outcomes if each.memory.contested]
    against = opponents(scope_of(caller), contested) if contested else {}
    results = []
    for each in outcomes:
        conflicts = against.get(each.memory.pk, [])
        superseded = [old for old in each.superseded if not old.hidden]
        moved = [old.pk for old in superseded] + [each.memory.pk] * (each.status == "updated")
        why = {old.uid: old.succession or "" for old in superseded}
        results.append(
            Added(
                id=each.memory.uid,
                status=each.status,
                superseded=[old.uid for old in superseded],
                why=why | {opponent.memory["id"]: opponent.why for opponent in conflicts},
                conflicts=[opponent.memory for opponent in conflicts],
                flagged=resting_on(moved, collection=caller.collection) if moved else [],
                redacted=each.redacted,
                warnings=each.warnings,
            )
        )
    return results
