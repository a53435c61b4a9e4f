"""Purging what was corrected, or has long stopped being true."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from core.caller import Caller
from core.errors import Forbidden, InvalidArgument
from memory.decisions.links import premise_pks
from memory.models import Memory, Revision, Space
from memory.reading.rows import memories_by_pk
from memory.reading.scope import scope_of
from memory.shapes import MemoryData
from memory.writing.deleting import purge

LONGEST_DAYS = 36_500
_AT_ONCE = 1000


class Policy(NamedTuple):
    """Days to keep each kind of past text. None keeps it for good."""

    corrected_days: int | None
    history_days: int | None


class Due(NamedTuple):
    memory: MemoryData
    reason: str
    purge_at: datetime
    spared: bool


class _Rule(NamedTuple):
    reason: str
    days: int
    since: str
    """The column from which the days are counted."""
    memories: QuerySet[Memory]


def get_policy(caller: Caller) -> Policy:
    return _policy(Space.objects.get(pk=caller.space.pk))


def set_policy(*, caller: Caller, policy: Policy) -> None:
    caller.require("manage")
    caller.require("delete")
    if caller.collection is not None:
        raise Forbidden("Retention is set for a whole space, and this key is confined to a part.")
    if any(days is not None and not 0 <= days <= LONGEST_DAYS for days in policy):
        raise InvalidArgument(f"Give a number of days from 0 to {LONGEST_DAYS:,}, or none.")
    Space.objects.filter(pk=caller.space.pk).update(
        keep_corrected_days=policy.corrected_days, keep_history_days=policy.history_days
    )


def due_for_purging(caller: Caller, *, limit: int) -> list[Due]:
    """What the policy will purge, soonest first."""
    due = []
    for rule in _rules(Space.objects.get(pk=caller.space.pk)):
        soonest = rule.memories.order_by(rule.since).values_list("pk", rule.since)
        rows = list(soonest.filter(**{f"{rule.since}__lte": timezone.now()})[:limit])
        memories = memories_by_pk(scope_of(caller).with_structures(), [pk for pk, _ in rows])
        spared = set(
            rule.memories.filter(_spared(rule), pk__in=memories).values_list("pk", flat=True)
        )
        due += [
            Due(memories[pk], rule.reason, since + timedelta(rule.days), pk in spared)
            for pk, since in rows
            if pk in memories
        ]
    return sorted(due, key=lambda each: each.purge_at)[:limit]


def purge_due() -> None:
    now = timezone.now()
    has_corrected = Exists(Memory.objects.filter(space=OuterRef("pk"), corrected_at__isnull=False))
    for space in Space.objects.filter(Q(has_corrected) | Q(keep_history_days__isnull=False)):
        for rule in _rules(space):
            overdue = rule.memories.filter(**{f"{rule.since}__lte": now - timedelta(rule.days)})
            overdue = overdue.exclude(_spared(rule))
            while pks := list(overdue.values_list("pk", flat=True)[:_AT_ONCE]):
                purge(overdue.filter(pk__in=pks))
        if space.keep_history_days is not None:
            ended = now - timedelta(space.keep_history_days)
            old = Revision.objects.filter(memory__space=space, known_until__lte=ended)
            old.exclude(memory_id__in=premise_pks()).delete()


def _policy(space: Space) -> Policy:
    return Policy(space.keep_corrected_days, space.keep_history_days)


def _rules(space: Space) -> list[_Rule]:
    memories = Memory.objects.filter(space=space)
    corrected_days, history_days = _policy(space)
    rules = []
    if corrected_days is not None:
        corrected = memories.filter(corrected_at__isnull=False)
        rules.append(_Rule("corrected", corrected_days, "corrected_at", corrected))
    if history_days is not None:
        # Counted from when it was learnt too, so that a back-dated change can still be undone.
        ended = memories.filter(corrected_at=None, valid_until__isnull=False)
        ended = ended.annotate(ended_at=Greatest(F("valid_until"), F("revised_at")))
        rules.append(_Rule("history", history_days, "ended_at", ended))
    return rules


def _spared(rule: _Rule) -> Q:
    """A pin passes to the correction, so it spares only history."""
    rested_on = Q(pk__in=premise_pks())
    return rested_on | Q(pinned=True) if rule.reason == "history" else rested_on
