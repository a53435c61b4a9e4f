"""Who may see a conversation, and as whom its turns run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import QuerySet
from django.utils import timezone

from agents_app.callers import acting_as, no_such_agent
from agents_app.models import Agent, Conversation, Turn
from core import hooks
from core.arguments import storable
from core.caller import Caller
from core.errors import NotFound
from memory import sql
from memory.models import Space

# These run before each event, step or call, and the ORM would take ten times as long.
_AGENT = "SELECT name, role, capabilities, paused_at FROM agents_app_agent WHERE id = %(agent)s"
_LOAD = """
SELECT c.id, c.uid, c.agent_id, c.capabilities, c.collection, c.seq, c.created_at, c.updated_at,
       a.id, a.uid, a.user_id, a.space_id, a.name, a.role, a.capabilities, a.paused_at, s.id, s.uid
FROM agents_app_conversation c JOIN agents_app_agent a ON a.id = c.agent_id
JOIN memory_space s ON s.id = a.space_id
"""
_OWN = ("id", "uid", "agent_id", "capabilities", "collection", "seq", "created_at", "updated_at")
_OF_AN_AGENT = ("id", "uid", "user_id", "space_id", "name", "role", "capabilities", "paused_at")
_BY_PK = f"{_LOAD} WHERE c.id = %(pk)s"
# The rule of `visible`.
_FIND = f"""{_LOAD}
WHERE c.uid = %(uid)s AND a.user_id = %(user)s::int8 AND a.id = coalesce(%(agent)s::int8, a.id)
  AND (%(collection)s::text IS NULL OR c.collection = %(collection)s::text)
  AND c.capabilities::text[] <@ %(capabilities)s::text[]
"""
_GRANTED = """
SELECT a.space_id, g.collection FROM agents_app_grant g JOIN agents_app_agent a ON a.id = g.owner_id
WHERE g.grantee_id = %(agent)s AND g.permission = 'read'
  AND (g.expires_at IS NULL OR g.expires_at > %(now)s)
"""


def no_such_conversation() -> NotFound:
    return NotFound("There is no such conversation. It may have been deleted.")


def visible(caller: Caller) -> QuerySet[Conversation]:
    """Those whose turns could read nothing that the caller cannot."""
    _require_reader(caller)
    found = Conversation.objects.filter(agent__user=caller.user_id)
    if caller.collection is not None:
        found = found.filter(collection=caller.collection)
    if caller.agent_id is not None:
        found = found.filter(agent=caller.agent_id)
    return found.filter(capabilities__contained_by=sorted(caller.capabilities))


def find(caller: Caller, uid: str, *, lock: bool = False) -> Conversation:
    _require_reader(caller)
    given = {
        "uid": storable(uid),
        "user": caller.user_id,
        "agent": caller.agent_id,
        "collection": caller.collection,
        "capabilities": sql.text_array(caller.capabilities),
    }
    if found := _load(f"{_FIND} FOR UPDATE OF c" if lock else _FIND, given):
        return found
    raise no_such_conversation()


def conversation_of(turn: Turn) -> Conversation | None:
    return _load(_BY_PK, {"pk": turn.conversation_id})


def _require_reader(caller: Caller) -> None:
    caller.require("read")
    if caller.agent_id is None:
        caller.require("manage")


def _load(statement: str, given: sql.Params) -> Conversation | None:
    for row in sql.fetch(statement, given):
        agent = Agent.from_db(DEFAULT_DB_ALIAS, _OF_AN_AGENT, row[8:16])
        agent.space = Space.from_db(DEFAULT_DB_ALIAS, ("id", "uid"), row[16:])
        conversation = Conversation.from_db(DEFAULT_DB_ALIAS, _OWN, row[:8])
        conversation.agent = agent
        return conversation
    return None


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
    granted = sql.fetch(_GRANTED, {"agent": own.agent_id, "now": timezone.now()})
    return Reach(frozenset([*granted, *((space.pk, None) for space in own.shared)]))


def owners_reach(owner: Caller, agent: Agent, borrowed: Iterable[Any]) -> Reach:
    """An owner may open every agent's space, but can lose an organisation's."""
    spaces = {space for space, _ in borrowed}
    if spaces:
        read = [each.pk for each in (*owner.shared, *hooks.widened(bare(agent)).shared)]
        lost = Space.objects.filter(pk__in=spaces, agent=None).exclude(pk__in=read)
        spaces -= set(lost.values_list("pk", flat=True))
    return Reach(frozenset((space, None) for space in spaces))


def bare(agent: Agent) -> Caller:
    """Stands for the agent even once its key is refused. It can call nothing."""
    return Caller(
        agent.space.ref, frozenset(), user_id=agent.user_id, agent_id=agent.pk, door="chat"
    )


def refresh(agent: Agent) -> None:
    """Read again what its owner can change."""
    if not (rows := sql.fetch(_AGENT, {"agent": agent.pk})):
        raise no_such_agent(agent.name)
    agent.name, agent.role, agent.capabilities, agent.paused_at = rows[0]
