"""Who reads and who changes a skill. Every check starts here.

Every member of an organisation reads its skills. Only its owners and admins change them, because
a change instructs other people's agents.
"""

from django.db.models import F, Q, QuerySet

from core.arguments import storable
from core.caller import Caller
from core.errors import Forbidden, NotFound
from core.ids import bare_id
from orgs import reach
from orgs.models import Membership, Organisation
from skills.models import ACTIVE, Skill


def list_skills(caller: Caller) -> QuerySet[Skill]:
    """All that the caller may look at, reviewed or not. Of equal names, its own comes first."""
    whose = Q(user=caller.user_id or 0) | Q(
        organisation__in=_memberships(caller).values("organisation")
    )
    skills = Skill.objects.filter(whose)
    if caller.agent_id is not None:
        skills = skills.filter(assignments__agent=caller.agent_id)
    own_first = F("organisation").asc(nulls_first=True)
    return skills.select_related("organisation").defer("vector").order_by("name", own_first)


def offered_skills(caller: Caller) -> QuerySet[Skill]:
    """What a model may read: through tools, prompts, chat and pull."""
    return list_skills(caller).filter(ACTIVE)


def find_skill(caller: Caller, name_or_id: str) -> Skill:
    return pick(list_skills(caller), name_or_id)


def pick(skills: QuerySet[Skill], name_or_id: str) -> Skill:
    given = storable(name_or_id).strip()
    found = skills.filter(uid=bare_id(given)).first() or skills.filter(name=given.lower()).first()
    if found is None:
        raise NotFound(f"There is no skill named {given[:80]!r}.")
    return found


def managed_organisations(caller: Caller) -> QuerySet[Organisation]:
    managing = _memberships(caller).filter(role__in=reach.MANAGERS)
    return Organisation.objects.filter(pk__in=managing.values("organisation")).order_by("name")


def may_change(caller: Caller, skill: Skill) -> bool:
    if skill.organisation_id is None:
        return skill.user_id == caller.user_id
    return managed_organisations(caller).filter(pk=skill.organisation_id).exists()


def require_account(caller: Caller) -> int:
    """The user for whom the caller manages skills."""
    caller.require("manage")
    if caller.user_id is None or caller.agent_id is not None:
        raise Forbidden("Only an account can manage skills.")
    if caller.collection is not None:
        raise Forbidden(
            f"This key is confined to the collection {caller.collection!r}, and a skill belongs "
            "to the whole account. Use a key that is not confined."
        )
    return caller.user_id


def require_changing(caller: Caller, skill: Skill) -> None:
    require_account(caller)
    if not may_change(caller, skill):
        raise Forbidden("Only an owner or admin of the organisation can change its skills.")


def require_editing(caller: Caller, skill: Skill) -> None:
    require_changing(caller, skill)
    if skill.origin:
        raise Forbidden(
            f"The skill {skill.name!r} was installed, and changes only by its publisher's updates."
        )


def owning_organisation(caller: Caller, organisation: str | None) -> Organisation | None:
    """Where a new skill goes: the organisation of this id or name, or with None the account."""
    require_account(caller)
    if not organisation:
        return None
    standing = reach.standing(caller, organisation)
    standing.require_manager()
    return standing.organisation


def _memberships(caller: Caller) -> QuerySet[Membership]:
    """A key that is confined to a collection has no part in organisations."""
    return Membership.objects.filter(user=(caller.collection is None and caller.user_id) or 0)
