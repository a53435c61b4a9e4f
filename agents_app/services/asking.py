"""Asking other agents: a recall over their own spaces, as far as granted, that leaves no trace."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import cast

from agents_app.callers import paused
from agents_app.models import Agent, Grant
from agents_app.services.agents import list_agents
from agents_app.services.grants import addressee, granted, grants_held
from agents_app.shapes import AgentHit, Asked
from agents_app.wire.recording import name_targets
from core.audit import audit
from core.caller import Caller
from core.errors import Forbidden
from memory.access import readable_collection
from memory.arguments import Filters
from memory.models import Collection
from memory.reading.scope import scope_of
from memory.recall.structures import recall_with_structures
from memory.sql import array

Reach = Mapping[Agent, set[str | None]]
"""For each agent, the collections that may be read; None stands for all of them."""

_GRANTED = "m.space_id = ANY(%(whole)s::int8[]) OR m.collection_id = ANY(%(parts)s::int8[])"


def ask_agent(
    *,
    caller: Caller,
    agent: str,
    query: str,
    k: int,
    collection: str | None = None,
    min_relevance: float | None = None,
) -> Asked:
    if caller.agent_id is None:
        caller.require("manage")
    owner = addressee(caller, agent)
    name_targets(owner)
    if caller.agent_id is not None:
        covered = {g.collection for g in granted(caller, owner, Grant.Permission.READ, named=agent)}
    elif owner.paused_at:
        raise paused(owner.name)
    else:
        covered = {None}
    within = readable_collection(caller, collection)
    if not _covers(covered, within):
        raise Forbidden(f"The agent {owner.name!r} has not granted you the collection {within!r}.")
    _audit(caller, [owner])
    return _recall({owner: covered}, query, k, within, min_relevance)


def ask_agents(
    *,
    caller: Caller,
    query: str,
    k: int,
    collection: str | None = None,
    min_relevance: float | None = None,
) -> Asked:
    """Every agent that the caller may ask, ranked together. Paused ones are named, and left out."""
    within = readable_collection(caller, collection)
    reach = {agent: each for agent, each in _reach(caller).items() if _covers(each, within)}
    awake = {agent: each for agent, each in reach.items() if not agent.paused_at}
    name_targets(*awake)
    if awake:
        _audit(caller, awake)
        asked = _recall(awake, query, k, within, min_relevance)
    else:
        refusal = "There is no agent that you can ask. It takes a 'read' grant from one."
        asked = Asked(hits=[], asked=[], refusal=refusal, warnings=[])
    asked["warnings"] += [
        f"The agent {agent.name!r} is paused, and was not asked."
        for agent in reach
        if agent.paused_at
    ]
    return asked


def _audit(caller: Caller, asked: Iterable[Agent]) -> None:
    """An owner who asks their own agents is nobody else."""
    if caller.agent_id is not None:
        asker = Agent.objects.filter(pk=caller.agent_id).values_list("name", flat=True).first()
        audit(
            "read.agent_asked",
            user_id=caller.user_id,
            subject=", ".join(agent.name for agent in asked),
            actor=f"The agent {asker}",
            caller=caller,
        )


def _reach(caller: Caller) -> Reach:
    if caller.agent_id is None:
        return {agent: {None} for agent in list_agents(caller)}
    reach = defaultdict(set)
    reading = grants_held(caller).filter(permission=Grant.Permission.READ)
    for grant in reading.select_related("owner__space").order_by("owner__name"):
        reach[grant.owner].add(grant.collection)
    return reach


def _covers(covered: set[str | None], within: str | None) -> bool:
    return within is None or not covered.isdisjoint({None, within})


def _recall(
    reach: Reach, query: str, k: int, within: str | None, min_relevance: float | None
) -> Asked:
    """One recall for all of them, so the question is embedded once and the scores compare."""
    by_space = {agent.space.uid: agent for agent in reach}
    first, *others = (agent.space.ref for agent in reach)
    # Built from nothing, so that no space which an owner merely reads comes with it.
    reader = Caller(first, shared=tuple(others))
    limited = {agent.space_id: names for agent, names in reach.items() if None not in names}
    if within is None and not others and len(limited.get(first.pk, ())) == 1:
        (within,) = limited[first.pk]
    scope = scope_of(reader, Filters(collection=within))
    if limited and within is None:
        named = Collection.objects.filter(
            space__in=limited, name__in=set().union(*limited.values())
        ).values_list("pk", "space", "name")
        scope = scope.where(
            _GRANTED,
            whole=array(agent.space_id for agent in reach if agent.space_id not in limited),
            parts=array(pk for pk, space, name in named if name in limited[space]),
        )
    found = recall_with_structures(scope, query, k=k, min_relevance=min_relevance)
    hits = cast(list[AgentHit], found["hits"])
    for hit in hits:
        hit["agent"] = by_space[hit["space"]].name
        for memory in (hit, *hit["conflicts"]):
            memory["owner"] = hit["agent"]
    return Asked(
        hits=hits,
        asked=[agent.name for agent in reach],
        refusal=found["refusal"],
        warnings=found["warnings"],
    )
