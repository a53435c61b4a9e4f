"""Offers a person's agents on the consent page of a connector."""

from accounts.connectors.targets import Target
from agents_app.services.agents import list_agents
from core.caller import Caller


def agent_targets(caller: Caller) -> list[Target]:
    return [
        Target(agent.space.ref, f"Agent: {agent.name}", frozenset(agent.capabilities))
        for agent in list_agents(caller)
    ]
