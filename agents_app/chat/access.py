"""Who may see a conversation, and as whom its turns run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet

from agents_app.callers import acting_as
from agents_app.models import Agent, Conversation, Grant
from core.arguments import storable
from core.caller import Caller
from core.errors import NotFound


def no_such_conversation() -> NotFound:
    return NotFound("There is no such conversation. It may have been deleted.")


def visible(caller: Caller) -> QuerySet[Conversation]:
    """Those whose turns could read nothing that the caller cannot."""
    caller.require("read")
    found = Conversation.objects.filter(agent__user=caller.user_id)
    if caller.collection is not None:
        found = found.filter(collection=caller.collection)
    if caller.agent_id is None:
        caller.require("manage")
    else:
        found = found.filter(agent=caller.agent_id)
    return found.filter(capabilities__contained_by=sorted(caller.capabilities))


def find(caller: Caller, uid: str, *, lock: bool = False) -> Conversation:
    rows = visible(caller).select_related("agent__space").filter(uid=storable(uid))
    if found := (rows.select_for_update(of=["self"]) if lock else rows).first():
        return found
    raise no_such_conversation()


def speaker(caller: Caller, agent: Agent) -> Caller:
    own = replace(acting_as(caller, agent), door="chat")
    own.require("read")
    return own


def speaker_in(caller: Caller, conversation: Conversation) -> Caller:
    """No wider than the conversation's starter, who may read all that is said in it."""
    confined = replace(
        caller,
        capabilities=caller.capabilities & {*conversation.capabilities, "manage"},
        collection=conversation.collection,
    )
    return speaker(confined, conversation.agent)


@dataclass(frozen=True, slots=True)
class Reach:
    """The other owners' spaces that an agent reads now, each whole or by one collection."""

    places: frozenset[tuple[int, str | None]]

    def covers(self, borrowed: Iterable[Any]) -> bool:
        return all({(space, None), (space, name)} & self.places for space, name in borrowed)


def reach_of(own: Caller) -> Reach:
    held = Grant.objects.in_force().filter(grantee=own.agent_id, permission=Grant.Permission.READ)
    granted = held.values_list("owner__space", "collection")
    return Reach(frozenset([*granted, *((space.pk, None) for space in own.shared)]))
