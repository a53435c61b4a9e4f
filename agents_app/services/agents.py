"""Making, changing and erasing agents. A key changes only agents that are no wider than itself."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Lower
from django.utils import timezone

from accounts.models import ApiKey
from accounts.services.keys import key_deadline
from agents_app.callers import no_such_agent
from agents_app.models import Agent
from agents_app.services.arguments import AGENT_CAPABILITIES, AgentChanges, NewAgent
from agents_app.services.locking import lock_account
from agents_app.wire.recording import announce_change
from core.arguments import parse_arguments, storable
from core.caller import CAPABILITIES, Caller
from core.errors import Conflict, Forbidden
from core.ids import bare_id
from memory import sql
from memory.models import Space
from memory.rendering import one_line
from memory.writing.deleting import delete_space, erase_collection


def list_agents(caller: Caller) -> QuerySet[Agent]:
    """By name: an account's agents, for a caller that manages; for an agent, only itself."""
    agents = agents_of(caller.user_id)
    if caller.agent_id is not None:
        return agents.filter(pk=caller.agent_id)
    caller.require("manage")
    return agents


def find_agent(caller: Caller, name_or_id: str) -> Agent:
    return pick(list_agents(caller), name_or_id)


def agents_of(user_id: int | None) -> QuerySet[Agent]:
    return Agent.objects.filter(user=user_id or 0).select_related("space").order_by(Lower("name"))


def pick(agents: QuerySet[Agent], name_or_id: str) -> Agent:
    """By id, or else by name in any case."""
    given = one_line(storable(name_or_id))
    uid = bare_id(given)
    found = agents.alias(lower=Lower("name")).filter(Q(uid=uid) | Q(lower=Lower(Value(given))))
    if agent := max(found, key=lambda each: each.uid == uid, default=None):
        return agent
    raise no_such_agent(given)


@transaction.atomic
def create_agent(
    *,
    caller: Caller,
    name: str,
    role: str = "",
    capabilities: Iterable[str] | None = None,
    mcp_servers: Iterable[Any] = (),
) -> Agent:
    """Left out, its capabilities are the caller's own, less `manage`."""
    user_id = _whole_account(caller)
    given = {"name": name, "role": role, "mcp_servers": list(mcp_servers)}
    if capabilities is not None:
        given["capabilities"] = list(capabilities)
    wanted = parse_arguments(NewAgent, given).model_dump()
    inherited = caller.capabilities & AGENT_CAPABILITIES
    wanted["capabilities"] = wanted["capabilities"] or [c for c in CAPABILITIES if c in inherited]
    _require_all(caller, wanted["capabilities"])
    lock_account(caller.user_id)
    _refuse_taken(agents_of(caller.user_id), wanted["name"])
    space = Space.objects.create(name=wanted["name"])
    agent = Agent.objects.create(user_id=user_id, space=space, **wanted)
    announce_change(agent.user_id)
    return agent


@transaction.atomic
def update_agent(*, caller: Caller, agent: str, **changes: Any) -> Agent:
    """Takes the fields of `AgentChanges`. Those left out stay."""
    found = _to_change(caller, agent)
    wanted = parse_arguments(AgentChanges, changes).model_dump(exclude_none=True)
    if added := set(wanted.get("capabilities", ())) - set(found.capabilities):
        _require_all(caller, added)
        _refuse_outliving(caller, found)
    if "name" in wanted:
        _refuse_taken(agents_of(caller.user_id).exclude(pk=found.pk), wanted["name"])
        Space.objects.filter(pk=found.space_id).update(name=wanted["name"])
    for field, value in wanted.items():
        setattr(found, field, value)
    found.save(update_fields=list(wanted))
    announce_change(found.user_id)
    return found


@transaction.atomic
def pause_agent(*, caller: Caller, agent: str) -> Agent:
    found = _to_change(caller, agent)
    found.paused_at = found.paused_at or timezone.now()
    found.save(update_fields=["paused_at"])
    announce_change(found.user_id)
    return found


@transaction.atomic
def resume_agent(*, caller: Caller, agent: str) -> Agent:
    found = _to_change(caller, agent)
    if found.paused_at:
        _refuse_outliving(caller, found)
        found.paused_at = None
        found.save(update_fields=["paused_at"])
        announce_change(found.user_id)
    return found


@transaction.atomic
def delete_agent(*, caller: Caller, agent: str) -> int:
    """Erase it with its space, keys, grants and offers, and say how many memories that was."""
    found = _to_change(caller, agent)
    caller.require("delete")
    # Collections first: an erasure under way holds one, and will want the offers.
    erased = sum(map(erase_collection, found.space.collections.order_by("name")))
    found.delete()
    announce_change(found.user_id)
    return erased


def erase_space(*, instance: Agent, **_: Any) -> None:
    delete_space(instance.space)


def account_of_space(space_id: int) -> int | None:
    rows = sql.fetch(
        "SELECT user_id FROM agents_app_agent WHERE space_id = %(pk)s", {"pk": space_id}
    )
    return rows[0][0] if rows else None


def _to_change(caller: Caller, name_or_id: str) -> Agent:
    caller.require("manage")
    lock_account(caller.user_id)
    agent = find_agent(caller, name_or_id)
    _whole_account(caller)
    if lacking := [each for each in agent.capabilities if each not in caller.capabilities]:
        raise Forbidden(
            f"This key cannot change an agent that has what it lacks: {', '.join(lacking)}."
        )
    return agent


def _whole_account(caller: Caller) -> int:
    """The user for whom the caller manages every collection."""
    caller.require("manage")
    if caller.user_id is None:
        raise Forbidden("Only an account can have agents.")
    if caller.collection is not None:
        raise Forbidden(
            f"This key is confined to the collection {caller.collection!r}, and an agent spans "
            "every collection. Use a key that is not confined."
        )
    return caller.user_id


def _require_all(caller: Caller, capabilities: Iterable[str]) -> None:
    if lacking := sorted(set(capabilities) - caller.capabilities):
        raise Forbidden(f"This key cannot grant what it lacks: {', '.join(lacking)}.")


def _refuse_outliving(caller: Caller, agent: Agent) -> None:
    """Widening or resuming an agent does the same to each of its keys."""
    if deadline := key_deadline(caller):
        keys = ApiKey.objects.filter(space=agent.space_id, revoked_at=None)
        if keys.exclude(expires_at__lte=deadline).exists():
            raise Forbidden(
                f"This key expires on {deadline.isoformat()}, so it cannot widen or resume an "
                "agent whose keys outlive it."
            )


def _refuse_taken(others: QuerySet[Agent], name: str) -> None:
    if others.alias(lower=Lower("name")).filter(lower=Lower(Value(name))).exists():
        raise Conflict(f"There is already an agent named {name!r}. Choose another name.")
