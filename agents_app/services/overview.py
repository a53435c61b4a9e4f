"""Agents with the figures that their pages show."""

from typing import Any

from django.db.models import Aggregate, Count, Max, OuterRef, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.models import ApiKey
from agents_app.models import Agent, Grant, Offer
from agents_app.services.agents import list_agents
from core.caller import Caller
from memory.models import Collection


def agents_with_figures(caller: Caller) -> QuerySet[Agent]:
    keys = ApiKey.objects.filter(space=OuterRef("space"))
    grants, agent = Grant.objects.in_force(), OuterRef("pk")
    return list_agents(caller).annotate(
        memories=_total(Collection.objects.filter(space=OuterRef("space")), Sum("memory_count")),
        live_keys=_total(keys.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())),
        given=_total(grants.filter(owner=agent)),
        held=_total(grants.filter(grantee=agent)),
        waiting=_total(Offer.objects.open().filter(grant__owner=agent)),
        last_used_at=_over(keys, Max("last_used_at")),
    )


def _total(rows: QuerySet[Any], of: Aggregate | None = None) -> Coalesce:
    return Coalesce(_over(rows, of or Count("pk")), 0)


def _over(rows: QuerySet[Any], figure: Aggregate) -> Subquery:
    """Grouped by a constant, a subquery aggregates all its rows."""
    return Subquery(rows.annotate(all=Value(1)).values("all").annotate(it=figure).values("it"))
