"""Reads an account's wire, for its list and its canvas."""

from collections.abc import Iterable
from typing import TypedDict

from django.db.models import Q, QuerySet

from agents_app.models import Agent, WireEvent
from agents_app.models.wire import FAILURES
from core.caller import Caller
from core.errors import Forbidden

LIVE_EVENTS = 200
"""How many of the latest events a canvas holds."""

OUTCOMES = {
    "ok": Q(error=""),
    "refused": ~Q(error__in=("", *FAILURES)),
    "failed": Q(error__in=FAILURES),
}
_DOORS = {"rest": "REST", "mcp": "MCP", "otlp": "OTLP", "trace": "JSON"}
_REASONS = {
    "forbidden": "Not allowed",
    "invalid_argument": "Bad arguments",
    "error": "Failed",
    "internal": "Failed",
}


class PartyData(TypedDict):
    id: str | None
    """An agent's. None for a stranger, and for the account itself."""
    name: str
    stranger: bool


class EventData(TypedDict):
    id: str
    """The same each time the event is sent."""
    order: int
    """Of arrival. It rises when a span learns its caller from a parent that came later."""
    at: str
    caller: PartyData
    targets: list[PartyData]
    action: str
    door: str
    reported: bool
    provisional: bool
    outcome: str
    reason: str
    ms: float | None


def require_watcher(caller: Caller) -> int:
    caller.require("manage")
    if caller.user_id is None or caller.collection is not None:
        raise Forbidden("The wire spans a whole account. Use a key that is not confined.")
    return caller.user_id


def events_of(caller: Caller) -> QuerySet[WireEvent]:
    return WireEvent.objects.filter(user=require_watcher(caller))


def involving(agent: Agent) -> Q:
    return Q(agent=agent) | Q(targets__contains=[agent.pk])


def latest(caller: Caller, *, known: frozenset[int]) -> tuple[frozenset[int], list[EventData]]:
    """The newest rows, and those of them that are not `known`, oldest first.

    Rows commit out of order, so "all after the last one seen" could skip some.
    """
    events = events_of(caller)
    newest = frozenset(events.order_by("-pk").values_list("pk", flat=True)[:LIVE_EVENTS])
    return newest, present(events.filter(pk__in=newest - known).order_by("pk"))


def present(events: Iterable[WireEvent]) -> list[EventData]:
    rows = list(events)
    wanted = {pk for row in rows for pk in (row.agent_id, *row.targets) if pk}
    agents = {
        pk: PartyData(id=uid, name=name, stranger=False)
        for pk, uid, name in Agent.objects.filter(pk__in=wanted).values_list("pk", "uid", "name")
    }
    return [_event(row, agents) for row in rows if row.agent_id is None or row.agent_id in agents]


def _stranger(name: str) -> PartyData:
    return PartyData(id=None, name=name, stranger=True)


def _reason(row: WireEvent) -> str:
    # The asker is told that there is no such agent. Its owner may know better.
    if (row.action, row.error) == ("memory_ask_agent", "not_found") and row.targets:
        return "No grant"
    return _REASONS.get(row.error, row.error.replace("_", " ").capitalize())


def _event(row: WireEvent, agents: dict[int, PartyData]) -> EventData:
    if row.agent_id:
        caller = agents[row.agent_id]
    else:
        caller = PartyData(id=None, name=row.stranger or "You", stranger=row.reported)
    targets = [agents[pk] for pk in row.targets if pk in agents]
    return EventData(
        id=row.trace_id + row.span_id or str(row.pk),
        order=row.pk,
        at=row.at.isoformat(),
        caller=caller,
        targets=[_stranger(row.target_stranger)] if row.target_stranger else targets,
        action=row.action,
        door=_DOORS.get(row.door, row.door.capitalize()),
        reported=row.reported,
        provisional=row.awaits_parent,
        outcome="failed" if row.error in FAILURES else "refused" if row.error else "ok",
        reason=_reason(row),
        ms=row.ms,
    )
