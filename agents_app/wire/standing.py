"""The recent refusals that still stand: the same call, made now, would be refused again.

The wire keeps no reason, so each is judged afresh against today's agents, keys and grants.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max, Q
from django.utils import timezone

from accounts.models import ApiKey
from agents_app.models import Agent, Grant, WireEvent
from agents_app.wire.recording import recent_refusals
from core import registry
from core.errors import Forbidden, NotFound

MOST_JUDGED = 200

_PERMISSIONS = {
    "memory_ask_agent": Grant.Permission.READ.value,
    "memory_offer_to_agent": Grant.Permission.OFFER.value,
}


class Obstacle(NamedTuple):
    why: str
    holder: Agent | None = None
    """The agent on whose page it is removed."""


class StandingRefusal(NamedTuple):
    """All the refusals of one agent's calls of one tool to one target."""

    agent: Agent
    action: str
    obstacle: Obstacle
    times: int
    at: datetime


def standing_refusals(user_id: int) -> list[StandingRefusal]:
    """Newest first, in at most five queries."""
    refused = list(
        recent_refusals(user_id)
        .exclude(agent=None)
        .values_list("agent", "action", "targets")
        .annotate(forbidden=Max("at", filter=Q(error=Forbidden.code)))
        .annotate(times=Count("pk"), last=Max("at"))
        .order_by("-last")[:MOST_JUDGED]
    )
    if not refused:
        return []
    answered = WireEvent.objects.filter(
        agent__in={row[0] for row in refused},
        action__in={row[1] for row in refused},
        at__gt=refused[-1][-1],
        error="",
        reported=False,
    ).values_list("agent", "action", "targets")
    passed = {(pk, action, tuple(to)): at for pk, action, to, at in answered.annotate(Max("at"))}
    judge, standing = _Judge(user_id), []
    for pk, action, targets, forbidden, times, last in refused:
        # A call that named no target is put right by the next that passes, whatever its target.
        if any(
            at > last and call[:2] == (pk, action) and targets in ([], list(call[2]))
            for call, at in passed.items()
        ):
            continue
        agent, code = judge.agents.get(pk), (Forbidden if forbidden == last else NotFound).code
        if agent and (found := judge.find(agent, action, targets, code, last)):
            standing.append(StandingRefusal(agent, action, found, times, last))
    return standing


class _Judge:
    def __init__(self, user_id: int) -> None:
        self.agents = Agent.objects.filter(user=user_id).defer("role", "mcp_servers").in_bulk()
        self._needs = {each.name: each.capability for each in registry.all_tools()}
        self._grants: defaultdict[tuple[int, int, str], list[Grant]] = defaultdict(list)
        for grant in Grant.objects.in_force().filter(owner__user=user_id):
            self._grants[grant.grantee_id, grant.owner_id, grant.permission].append(grant)
        keys = ApiKey.objects.filter(user=user_id, revoked_at=None)
        self._keys: defaultdict[int, list[ApiKey]] = defaultdict(list)
        for key in keys.exclude(expires_at__lte=timezone.now()):
            self._keys[key.space_id].append(key)

    def find(
        self, agent: Agent, action: str, targets: Sequence[int], code: str, at: datetime
    ) -> Obstacle | None:
        if agent.paused_at:
            return Obstacle("it is paused", agent)
        if lack := self._lack(agent, self._needs.get(action)):
            return Obstacle(lack, agent)
        if not (permission := _PERMISSIONS.get(action)):
            return None
        if not targets:
            return Obstacle("it named no agent of yours") if code == NotFound.code else None
        if not (target := self.agents.get(targets[0])):
            return None
        if not (held := self._grants[agent.pk, target.pk, permission]):
            return Obstacle(f"{target.name} has not granted it “{permission}”", target)
        if target.paused_at:
            return Obstacle(f"{target.name} is paused", target)
        if code == Forbidden.code and all(g.collection and g.created_at < at for g in held):
            return Obstacle(f"{target.name} has granted it only some collections", target)
        return None

    def _lack(self, agent: Agent, capability: str | None) -> str | None:
        if capability is None:
            return None
        if capability not in agent.capabilities:
            return f"it lacks the “{capability}” capability"
        for key in self._keys[agent.space_id]:
            if key.last_used_at and capability not in key.capabilities:
                return f"its key “{key.name}” lacks the “{capability}” capability"
        return None
