"""The feed and its sums, as a person reads them."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum

from companion.models import Event
from core.caller import Caller
from memory.reading.rows import select_memories
from memory.reading.scope import scope_of
from memory.shapes import MemoryData


def events_of(caller: Caller, repository: str | None = None) -> QuerySet[Event]:
    events = Event.objects.filter(collection__space=caller.space.pk)
    return events.filter(collection__name=repository) if repository else events


def newest(events: QuerySet[Event]) -> QuerySet[Event]:
    """A turn that only ran commands is kept for playbooks, and is no news."""
    shown = events.exclude(kind__in=[Event.Kind.WORK, Event.Kind.LESSON], memories=[])
    return shown.select_related("collection").defer("before", "steps").order_by("-at", "-pk")


def memories_named(caller: Caller, uids: Iterable[str]) -> dict[str, MemoryData]:
    """The feed holds ids alone, so what has been erased is gone from it too."""
    scope = scope_of(caller).with_structures().where("m.uid = ANY(%(uids)s)", uids=list(uids))
    return {memory["id"]: memory for memory in select_memories(scope).values()}


def totals(events: QuerySet[Event]) -> dict[str, int]:
    def of(kind: str) -> Q:
        return Q(kind=kind)

    return events.aggregate(
        saved=Sum(F("tokens_before") - F("tokens_after"), filter=of("compressed"), default=0),
        injected=Sum("tokens_after", filter=of("injected"), default=0),
        lessons=Count("memories", distinct=True, filter=of("lesson") & ~Q(memories=[])),
        notes=Count("pk", filter=of("work") & ~Q(memories=[])),
    )


def savings(events: QuerySet[Event]) -> list[Any]:
    """By strategy, the greatest first."""
    rows = events.filter(kind=Event.Kind.COMPRESSED).values("strategy")
    saved = Sum(F("tokens_before") - F("tokens_after"))
    return list(rows.annotate(total=saved, whole=Sum("tokens_before")).order_by("-total")[:12])
