"""Which agents have a skill. Whoever reads a skill may give it to their own agents."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from agents_app.models import Agent
from agents_app.services.agents import find_agent, list_agents
from agents_app.services.locking import lock_account
from core.caller import Caller
from core.errors import NotFound
from orgs.models import Membership
from skills.models import Skill, SkillAssignment
from skills.services import access, owning


def assigned_agents(caller: Caller, skill: Skill) -> QuerySet[Agent]:
    """The caller's own: other members' agents are theirs to know."""
    return list_agents(caller).filter(skill_assignments__skill=skill)


def with_agents(caller: Caller, skills: QuerySet[Skill]) -> QuerySet[Skill]:
    """Narrows each skill's `assignments` to the caller's own, and fetches them at once."""
    own = SkillAssignment.objects.filter(agent__user=caller.user_id or 0).select_related("agent")
    return skills.prefetch_related(Prefetch("assignments", own.order_by("agent__name")))


@transaction.atomic
def assign_skill(*, caller: Caller, skill: Skill | str, agents: Iterable[str]) -> Skill:
    """Of the caller's agents, just those of these names or ids have the skill afterwards."""
    user_id = access.require_account(caller)
    found = owning.locked_skill(caller, skill)
    lock_account(user_id)
    chosen = {find_agent(caller, each) for each in set(agents)}
    membership = None
    if found.organisation_id:
        members = Membership.objects.select_for_update(no_key=True)
        membership = members.filter(user=user_id, organisation=found.organisation_id).first()
        if membership is None:
            raise NotFound(f"There is no skill named {found.name!r}.")
    found.assignments.filter(agent__user=user_id).exclude(agent__in=chosen).delete()
    SkillAssignment.objects.bulk_create(
        [SkillAssignment(skill=found, agent=agent, membership=membership) for agent in chosen],
        ignore_conflicts=True,
    )
    return found
