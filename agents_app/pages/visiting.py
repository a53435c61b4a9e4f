"""An owner's visits to the spaces of their agents."""

from django.db.models import QuerySet
from django.db.models.functions import Lower

from agents_app.models import Agent
from core.caller import Caller
from core.pages import url_in
from core.visits import Destination, Level, Visit

_ICON = "bot"


def visit_agent(caller: Caller, space_uid: str) -> Visit | None:
    """The owner comes as themselves: no pause or capability limits them, and the wire is silent."""
    if not (agent := _owned(caller).filter(space__uid=space_uid).first()):
        return None
    return Visit(
        caller=Caller(agent.space.ref, user_id=caller.user_id),
        label=agent.name,
        back=url_in(None, "agent", agent.uid),
        level=Level.OWN,
        kind="agent",
        icon=_ICON,
        note="Paused" if agent.paused_at else "",
    )


def agent_spaces(caller: Caller) -> list[Destination]:
    return [
        Destination(
            space=each.space.ref, label=each.name, group="Agents", icon=_ICON, level=Level.OWN
        )
        for each in _owned(caller).order_by(Lower("name"))
    ]


def _owned(caller: Caller) -> QuerySet[Agent]:
    if caller.user_id is None or caller.agent_id is not None:
        return Agent.objects.none()
    agents = Agent.objects.filter(user_id=caller.user_id).select_related("space")
    return agents.only("uid", "name", "paused_at", "space__uid")
