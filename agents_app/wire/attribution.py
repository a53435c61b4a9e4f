"""Works out who made a reported call, and to whom. A name never creates an agent."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agents_app.models import Agent, WireEvent
from agents_app.wire.spans import Span, label

UNNAMED = "unnamed"
ANCESTORS = 200
"""How far up a trace an agent is looked for. It also ends a circle of parents."""


class Party(NamedTuple):
    """One of the account's agents, or a stranger known only by the name it was given."""

    agent_id: int | None
    name: str
    """For an agent its id, which outlasts a change of name."""

    @property
    def stranger(self) -> str:
        return "" if self.agent_id else self.name


class Roster:
    def __init__(self, user_id: int) -> None:
        agents = Agent.objects.filter(user=user_id).values_list("pk", "uid", "name")
        self._by_pk = {pk: Party(pk, uid) for pk, uid, _ in agents}
        self._by_name = {name.lower(): self._by_pk[pk] for pk, _, name in agents}
        self._by_name |= {party.name: party for party in self._by_pk.values()}

    def own(self, agent_id: int | None) -> Party | None:
        return None if agent_id is None else self._by_pk.get(agent_id, Party(agent_id, ""))

    def find(self, name: str) -> Party:
        known = self._by_name.get(" ".join(name.split()).lower())
        return known or Party(None, label(name) or UNNAMED)


def address(event: WireEvent, caller: Party, target: Party | None = None) -> None:
    event.agent_id, event.stranger = caller.agent_id, caller.stranger
    target = None if target == caller else target
    event.targets = [target.agent_id] if target and target.agent_id else []
    event.target_stranger = target.stranger if target else ""


def attribute(event: WireEvent, span: Span, roster: Roster, reporter: Party | None) -> None:
    """From the span alone. `reporter` is the agent whose key sent it, which speaks for no other."""
    named = roster.find(span.agent) if span.agent else None
    invoked = named if span.invokes else None
    if reporter:
        # An unknown name at the root is the reporter itself, as its framework calls it.
        if invoked and not invoked.agent_id and not span.parent_id:
            invoked = None
        address(event, reporter, invoked)
        event.subject = (invoked or reporter).name
        return
    service = roster.find(span.service)
    address(event, service if invoked and service.agent_id else named or service, invoked)
    event.subject = named.name if named else ""
    event.awaits_parent = bool(span.parent_id) and (span.invokes or not named)


def inherit(events: Iterable[WireEvent], roster: Roster) -> list[WireEvent]:
    """Give each span that waits the agent of its nearest ancestor with one; return those settled.

    A span ends before its parent does, so it is usually exported first.
    """
    spans = {(each.trace_id, each.span_id): each for each in events}
    settled = []
    for event in spans.values():
        if not event.awaits_parent or (above := _speaker_above(event, spans)) is None:
            continue
        if above:
            address(
                event, roster.find(above), roster.find(event.subject) if event.subject else None
            )
        event.awaits_parent = False
        settled.append(event)
    return settled


def _speaker_above(event: WireEvent, spans: Mapping[tuple[str, str], WireEvent]) -> str | None:
    """Empty if no ancestor names an agent; None while one has yet to arrive."""
    for _ in range(ANCESTORS):
        if not event.parent_id:
            break
        if (parent := spans.get((event.trace_id, event.parent_id))) is None:
            return None
        if parent.subject:
            return parent.subject
        event = parent
    return ""
