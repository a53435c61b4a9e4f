"""An agent as a caller."""

from dataclasses import replace

from agents_app.models import Agent
from core import hooks
from core.caller import Caller
from core.errors import Forbidden, NotFound


def no_such_agent(name: str) -> NotFound:
    return NotFound(f"There is no agent named {name[:80]!r}.")


def paused(name: str) -> Forbidden:
    return Forbidden(f"The agent {name!r} is paused. Its owner can resume it.")


def acting_as(caller: Caller, agent: Agent) -> Caller:
    """The agent's caller, for one of its own keys or for its owner. Never wider than `caller`."""
    if agent.user_id != caller.user_id or caller.agent_id not in (None, agent.pk):
        raise no_such_agent(agent.name)
    if caller.agent_id is None:
        caller.require("manage")
    if agent.paused_at:
        raise paused(agent.name)
    own = replace(
        caller,
        space=agent.space.ref,
        capabilities=caller.capabilities & frozenset(agent.capabilities),
        agent_id=agent.pk,
        shared=(),
        organisations=(),
        owners={},
    )
    return hooks.widened(own)
