"""An agent's keys: the account's keys to the agent's space, under the rules of any key."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from accounts import services as accounts
from accounts.models import ApiKey
from accounts.services.keys import operator_caller
from agents_app.models import Agent
from agents_app.services.agents import create_agent, find_agent
from agents_app.services.arguments import AGENT_CAPABILITIES, NewAgentKey
from agents_app.services.locking import lock_account
from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import Forbidden, NotFound


@transaction.atomic
def create_agent_key(
    *,
    caller: Caller,
    agent: str,
    name: str = "Key",
    capabilities: Iterable[str] | None = None,
    collection: str | None = None,
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """The key and its secret. With no capabilities named, it follows the agent's as they change."""
    lock_account(caller.user_id)
    found = find_agent(caller, agent)
    given = {
        "name": name,
        "capabilities": None if capabilities is None else list(capabilities),
        "collection": collection,
        "expires_at": expires_at,
    }
    wanted = parse_arguments(NewAgentKey, given)
    if lacking := [each for each in wanted.capabilities or () if each not in found.capabilities]:
        raise Forbidden(
            f"The agent {found.name!r} lacks {', '.join(lacking)}, so its keys cannot have that."
        )
    granted = wanted.capabilities or caller.capabilities & AGENT_CAPABILITIES
    if not set(granted) & set(found.capabilities):
        raise Forbidden(f"This key has none of the capabilities of {found.name!r} to pass on.")
    # The caller, with all its limits, turned to the agent's space.
    maker = replace(caller, space=found.space.ref)
    return accounts.create_key(
        caller=maker,
        name=wanted.name,
        capabilities=granted,
        collection=wanted.collection,
        expires_at=wanted.expires_at,
    )


def list_agent_keys(caller: Caller, agent: Agent) -> QuerySet[ApiKey]:
    return accounts.list_keys(caller).filter(space=agent.space_id).select_related("connection")


def get_agent_key(caller: Caller, agent: Agent, uid: str) -> ApiKey:
    key = accounts.get_key(caller=caller, uid=uid)
    if key.space_id != agent.space_id:
        raise NotFound(f"That key is not one of {agent.name!r}. List its keys to find the id.")
    return key


def revoke_agent_key(*, caller: Caller, agent: Agent, uid: str) -> ApiKey:
    return accounts.revoke_key(caller=caller, uid=get_agent_key(caller, agent, uid).uid)


def usable_capabilities(key: ApiKey, agent: Agent) -> list[str]:
    return [each for each in key.capabilities if each in agent.capabilities]


@transaction.atomic
def create_operator_agent_key(
    *, email: str, agent: str, capabilities: frozenset[str] | None = None
) -> str:
    """For whoever runs the server. The account and the agent are made if they are missing."""
    caller = operator_caller(email)
    lock_account(caller.user_id)
    try:
        found = find_agent(caller, agent)
    except NotFound:
        found = create_agent(caller=caller, name=agent)
    return create_agent_key(
        caller=caller, agent=found.uid, name="Command line", capabilities=capabilities
    )[1]
