"""From rows to the decisions that callers are shown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db.models import Count, Max, Q

from core.caller import Caller
from memory.decisions.access import decisions_of, get_decision
from memory.decisions.premises import HOLDS, Standing, Viewpoint, standings, verdict_of
from memory.decisions.shapes import DecisionData, PremiseData, Strategy
from memory.models import Cause, Decision, Outcome
from memory.reading.rows import iso

_MOST_LINKS = 100


def describe_decision(caller: Caller, uid: str) -> DecisionData:
    return describe(caller, [get_decision(caller, uid)], Viewpoint.present())[0]


def describe(
    caller: Caller,
    decisions: Sequence[Decision],
    viewpoint: Viewpoint,
    premises: Mapping[int, list[Standing]] | None = None,
) -> list[DecisionData]:
    """Each with the verdict that it has in a situation on which it bears."""
    pks = [decision.pk for decision in decisions]
    premises = standings(caller, pks, viewpoint) if premises is None else premises
    outcomes = Outcome.objects.filter(decision_id__in=pks, recorded_at__lte=viewpoint.known_at)
    tallies = {
        row["decision_id"]: row
        for row in outcomes.values("decision_id").annotate(
            applied=Count("pk"), times_held=Count("pk", Q(held=True)), last=Max("recorded_at")
        )
    }
    links = _links(caller, decisions, viewpoint)
    described = []
    for decision in decisions:
        pk, dismissed = decision.pk, decision.dismissed_at is not None
        tally = tallies.get(pk)
        held, applied = (tally["times_held"], tally["applied"]) if tally else (0, 0)
        shown = [_premise(standing) for standing in premises[pk]]
        strategy = strategy_of(decision, premises[pk])
        described.append(
            DecisionData(
                id=decision.uid,
                collection=decision.collection.name,
                scenario=decision.scenario,
                choice=decision.choice,
                reasoning=decision.reasoning,
                recorded_at=iso(decision.recorded_at),
                status="dismissed" if dismissed else "current",
                verdict=verdict_of(premises[pk], dismissed=dismissed),
                confidence=(held + 1) / (applied + 2),
                held=held,
                applied=applied,
                last_applied_at=iso(tally["last"]) if tally else None,
                premises=shown,
                changed=[premise for premise in shown if premise["state"] != HOLDS],
                caused_by=links[pk, "caused_by"],
                influenced_by=links[pk, "influenced_by"],
                led_to=links[pk, "led_to"],
                replaces=next(iter(links[pk, "replaces"]), None),
                replaced_by=links[pk, "replaced_by"],
                strategy=Strategy(text=strategy, derived=True) if strategy else None,
                rewrite=decision.rewrite,
            )
        )
    return described


def shows_derived(premises: Sequence[Standing]) -> bool:
    """What a model wrote may repeat a premise, so it is withheld along with any of them."""
    return all(premise.was is None or premise.was.is_shown for premise in premises)


def strategy_of(decision: Decision, premises: Sequence[Standing]) -> str | None:
    return decision.strategy if shows_derived(premises) else None


def _premise(standing: Standing) -> PremiseData:
    was, now = standing.was, standing.now
    return PremiseData(
        id=was.uid if was and was.readable else None,
        state=standing.state,
        was=was.text if was and was.is_shown else None,
        now=now.text if now and now.is_shown else None,
        now_id=now.uid if now and now.is_shown else None,
        owner=was.owner if was and was.readable else None,
        origin=was.origin if was and was.is_shown else None,
        now_origin=now.origin if now and now.is_shown else None,
    )


def _links(
    caller: Caller, decisions: Sequence[Decision], viewpoint: Viewpoint
) -> defaultdict[tuple[int, str], list[str]]:
    """The ids at the other end of each kind of link, less those that are dismissed."""
    pks = [decision.pk for decision in decisions]
    edges: list[tuple[int, str, int]] = []
    causes = Cause.objects.filter(Q(decision_id__in=pks) | Q(earlier_id__in=pks)).order_by("pk")
    for later, kind, earlier in causes.values_list("decision_id", "kind", "earlier_id"):
        edges += [(later, kind, earlier), (earlier, "led_to", later)]
    replacing = Decision.objects.filter(Q(pk__in=pks) | Q(replaces_id__in=pks)).order_by("-pk")
    for later, earlier in replacing.exclude(replaces=None).values_list("pk", "replaces_id"):
        edges += [(later, "replaces", earlier), (earlier, "replaced_by", later)]
    others = decisions_of(caller).filter(
        pk__in={other for *_, other in edges},
        dismissed_at=None,
        recorded_at__lte=viewpoint.known_at,
    )
    uids = dict(others.values_list("pk", "uid"))
    links: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for pk, kind, other in dict.fromkeys(edges):
        if other in uids and len(links[pk, kind]) < _MOST_LINKS:
            links[pk, kind].append(uids[other])
    return links
