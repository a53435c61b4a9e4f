"""What every change to an owner's skills shares: its lock, its names, its limit and its log."""

from django.db import connection
from django.db.models import QuerySet

from core import limits
from core.caller import Caller
from core.errors import Conflict, NotFound, TooLarge
from orgs import activity
from orgs.models import Organisation
from skills.models import Skill
from skills.services.access import find_skill

_SKILLS_OF_ACCOUNT, _SKILLS_OF_ORGANISATION = 0x736B, 0x736C


def blank_skill(caller: Caller, organisation: Organisation | None) -> Skill:
    """An unsaved skill, with its owner locked."""
    skill = Skill(user_id=None if organisation else caller.user_id, organisation=organisation)
    lock_owner(skill)
    return skill


def locked_skill(caller: Caller, skill: Skill | str) -> Skill:
    """The skill as it is once its owner is locked."""
    found = find_skill(caller, skill if isinstance(skill, str) else skill.uid)
    lock_owner(found)
    if fresh := siblings(found).filter(pk=found.pk).first():
        return fresh
    raise NotFound(f"The skill {found.name!r} has just been deleted.")


def lock_owner(skill: Skill) -> None:
    """Orders the changes to one owner's skills, until the transaction ends."""
    kind = _SKILLS_OF_ORGANISATION if skill.organisation_id else _SKILLS_OF_ACCOUNT
    owner = skill.organisation_id or skill.user_id or 0
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [kind, owner % 2**31])


def siblings(skill: Skill) -> QuerySet[Skill]:
    """All the skills of this one's owner."""
    return Skill.objects.filter(user=skill.user_id, organisation=skill.organisation_id)


def require_room(skill: Skill, name: str) -> None:
    if siblings(skill).filter(name=name).exclude(uid=skill.uid).exists():
        raise Conflict(f"name: there is already a skill named {name!r}. Choose another name.")
    if skill.pk is None and siblings(skill).count() >= limits.SKILLS:
        raise TooLarge(f"An account or organisation may have {limits.SKILLS} skills. Delete one.")


def log(caller: Caller, skill: Skill, done: str) -> None:
    if skill.organisation:
        verb = f"{done} the skill"
        activity.log(skill.organisation, caller, f"skill_{done}", verb, detail=skill.name)
