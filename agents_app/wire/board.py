"""What the canvas draws: agents in their places, and the grants between them."""

from typing import Annotated, Any, TypedDict

from django.db import transaction
from django.urls import reverse
from pydantic import Field

from agents_app.models import Agent
from agents_app.services.agents import list_agents
from agents_app.services.grants import list_grants
from agents_app.services.locking import lock_account
from agents_app.wire.reading import require_watcher
from agents_app.wire.recording import announce_change
from core.arguments import Arguments, parse_arguments
from core.caller import Caller

ROLE_CHARS = 200
REACH = 1_000_000

Coordinate = Annotated[float, Field(ge=-REACH, le=REACH)]


class Places(Arguments):
    places: dict[str, tuple[Coordinate, Coordinate] | None]


class CardData(TypedDict):
    id: str
    name: str
    role: str
    paused: bool
    servers: list[str]
    x: float | None
    y: float | None
    url: str
    chat_url: str


class ArrowData(TypedDict):
    id: str
    owner: str
    grantee: str
    permission: str
    collection: str | None
    expires_at: str | None


class Board(TypedDict):
    agents: list[CardData]
    grants: list[ArrowData]


def board_of(caller: Caller) -> Board:
    require_watcher(caller)
    grants = [
        ArrowData(
            id=grant.uid,
            owner=grant.owner.uid,
            grantee=grant.grantee.uid,
            permission=grant.permission,
            collection=grant.collection,
            expires_at=grant.expires_at.isoformat() if grant.expires_at else None,
        )
        for grant in list_grants(caller).reverse()
    ]
    return Board(agents=[_card(each) for each in list_agents(caller)], grants=grants)


@transaction.atomic
def place_agents(*, caller: Caller, given: Any) -> None:
    """`places` holds `[x, y]` by agent id; null leaves a card to the automatic layout."""
    user_id = require_watcher(caller)
    places = parse_arguments(Places, given).places
    lock_account(user_id)
    moved = [agent for agent in list_agents(caller) if agent.uid in places]
    for agent in moved:
        agent.x, agent.y = places[agent.uid] or (None, None)
    Agent.objects.bulk_update(moved, ["x", "y"], batch_size=200)
    announce_change(user_id)


def _card(agent: Agent) -> CardData:
    return CardData(
        id=agent.uid,
        name=agent.name,
        role=agent.role[:ROLE_CHARS],
        paused=agent.paused_at is not None,
        servers=[server["name"] for server in agent.mcp_servers],
        x=agent.x,
        y=agent.y,
        url=reverse("agent", args=[agent.uid]),
        chat_url=reverse("chat", args=[agent.uid]),
    )
