"""All of a caller's decisions, for the pages."""

from django.db.models import Case, F, Q, QuerySet, When

from core.caller import Caller
from memory.decisions.access import decisions_of
from memory.decisions.premises import Viewpoint, standings, verdict_of
from memory.decisions.presenting import shows_derived
from memory.models import Decision, Premise, Rejection

MOST_FLAGGED = 1000


def flagged_pks(caller: Caller, viewpoint: Viewpoint) -> list[int]:
    """The newest decisions whose verdict is `review`."""
    return flagged_among(caller, decisions_of(caller), viewpoint)


def flagged_among(caller: Caller, decisions: QuerySet[Decision], viewpoint: Viewpoint) -> list[int]:
    touched = Premise.objects.filter(
        Q(memory=None)
        | Q(memory__revised_at__gt=F("relied_at"))
        | Q(memory__valid_until__lte=viewpoint.as_of),
        decision__in=decisions.filter(dismissed_at=None),
    )
    newest = touched.order_by("-decision_id").values_list("decision_id", flat=True).distinct()
    judged = standings(caller, list(newest[:MOST_FLAGGED]), viewpoint)
    return [pk for pk, each in judged.items() if verdict_of(each, dismissed=False) == "review"]


def in_order(caller: Caller, flagged: list[int]) -> QuerySet[Decision]:
    """Flagged first and dismissed last, and otherwise the newest first."""
    rank = Case(When(pk__in=flagged, then=0), When(dismissed_at=None, then=1), default=2)
    return decisions_of(caller).select_related("collection").order_by(rank, "-pk")


def rejected_for(caller: Caller, decision: Decision) -> list[Rejection]:
    if not shows_derived(standings(caller, [decision.pk], Viewpoint.present())[decision.pk]):
        return []
    return list(Rejection.objects.filter(subject=decision.uid).order_by("pk"))
