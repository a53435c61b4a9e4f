"""Skills from the marketplace. No model reads a version until a person has approved it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count

from django.db import transaction

from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from skills.format import SkillFiles
from skills.format.files import clean
from skills.format.names import NAME_CHARS
from skills.models import Skill
from skills.services import access, owning
from skills.services.assigning import assign_skill
from skills.services.versions import write_version


@transaction.atomic
def install_skill(
    *,
    caller: Caller,
    files: SkillFiles,
    origin: str,
    organisation: str | None = None,
    agents: Iterable[str] = (),
    note: str = "Installed",
) -> Skill:
    """Inactive, and labelled with `origin`. If its name is in use it gets a number: `name-2`."""
    skill = owning.blank_skill(caller, access.owning_organisation(caller, organisation))
    skill.origin = _origin(origin)
    files = replace(files, name=_free_name(skill, files.validated().name))
    owning.require_room(skill, files.name)
    write_version(skill, files, author_id=None, note=note)
    owning.log(caller, skill, "installed")
    if agents := list(agents):
        assign_skill(caller=caller, skill=skill, agents=agents)
    return skill


@transaction.atomic
def update_installed_skill(
    *,
    caller: Caller,
    skill: Skill,
    files: SkillFiles,
    origin: str | None = None,
    note: str = "Updated",
) -> Skill:
    """It keeps its name and its agents. If anything differs, it is inactive again."""
    found = _installed(caller, skill)
    found.origin = found.origin if origin is None else _origin(origin)
    files = replace(files.validated(), name=found.name)
    if files.digest == found.digest:
        found.save(update_fields=["origin"])
    else:
        write_version(found, files, author_id=None, note=note)
        owning.log(caller, found, "updated")
    return found


@transaction.atomic
def activate_skill(*, caller: Caller, skill: Skill | str, version: int) -> Skill:
    """`version` is the one that the person read: an update that came since is not approved."""
    found = _installed(caller, skill)
    if version != found.version:
        raise Conflict(f"The skill {found.name!r} is now at version {found.version}. Review that.")
    if not found.active:
        found.reviewed = version
        found.save(update_fields=["reviewed"])
        owning.log(caller, found, "approved")
    return found


@transaction.atomic
def remove_installed_skill(*, skill: Skill) -> None:
    """For uninstalling, which has made its own checks. The skill may have gone already."""
    owning.lock_owner(skill)
    Skill.objects.filter(pk=skill.pk).exclude(origin="").delete()


def _installed(caller: Caller, skill: Skill | str) -> Skill:
    found = owning.locked_skill(caller, skill)
    access.require_changing(caller, found)
    if not found.origin:
        raise InvalidArgument(f"The skill {found.name!r} was not installed, and needs no review.")
    return found


def _origin(given: str) -> str:
    return " ".join(clean(given).split()) or "the marketplace"


def _free_name(skill: Skill, name: str) -> str:
    taken = set(owning.siblings(skill).values_list("name", flat=True))
    stem = name[: NAME_CHARS - 5].rstrip("-")
    names = chain([name], (f"{stem}-{number}" for number in count(2)))
    return next(each for each in names if each not in taken)
