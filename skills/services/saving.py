"""Making, changing and deleting the skills that people write."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from django.db import transaction

from core import limits
from core.caller import Caller
from core.errors import Conflict, TooLarge
from skills.format import SkillFiles
from skills.format.files import clean
from skills.format.merging import Merged, merge
from skills.models import Skill
from skills.services import access, owning
from skills.services.assigning import assign_skill
from skills.services.versions import read_files, write_version


class Collision(Conflict):
    """Someone else changed the same part meanwhile. Nothing was saved."""

    def __init__(self, merged: Merged, version: int) -> None:
        super().__init__(
            f"Version {version} was saved meanwhile, and changed the same parts: "
            f"{', '.join(merged.collisions)}. Read it, and make the change again."
        )
        self.merged = merged
        self.version = version


class Imported(NamedTuple):
    skill: Skill
    status: Literal["created", "updated", "unchanged"]
    notes: Sequence[str]


@transaction.atomic
def create_skill(
    *,
    caller: Caller,
    files: SkillFiles,
    organisation: str | None = None,
    agents: Iterable[str] = (),
    note: str = "",
) -> Skill:
    """For the account, or for the organisation of this id or name."""
    skill = owning.blank_skill(caller, access.owning_organisation(caller, organisation))
    _write(caller, skill, files, note)
    if agents := list(agents):
        assign_skill(caller=caller, skill=skill, agents=agents)
    return skill


@transaction.atomic
def save_version(
    *,
    caller: Caller,
    skill: Skill | str,
    files: SkillFiles,
    base: int | None = None,
    note: str = "",
) -> Skill:
    """`base` is the version that was edited: what others have saved since is merged in."""
    found = owning.locked_skill(caller, skill)
    access.require_editing(caller, found)
    if base is not None and base != found.version:
        merged = merge(read_base(found, base), files.validated(), read_files(found))
        if merged.collisions:
            raise Collision(merged, found.version)
        files = merged.files
    _write(caller, found, files, note)
    return found


def read_base(skill: Skill, number: int) -> SkillFiles:
    """Empty if it is no longer kept, so that every difference counts as a collision."""
    is_kept = skill.versions.filter(number=number).exists()
    return read_files(skill, number) if is_kept else SkillFiles()


@transaction.atomic
def restore_version(*, caller: Caller, skill: Skill | str, number: int) -> Skill:
    """Save an old version's contents as a new one."""
    found = owning.locked_skill(caller, skill)
    access.require_editing(caller, found)
    _write(caller, found, read_files(found, number), f"Restored version {number}")
    return found


@transaction.atomic
def import_skills(
    *,
    caller: Caller,
    skills: Iterable[SkillFiles],
    organisation: str | None = None,
    replace: bool = False,
    note: str = "Imported",
) -> list[Imported]:
    """All or none. A different skill of a name in use needs `replace`, and becomes a version."""
    owner = access.owning_organisation(caller, organisation)
    results = []
    for files in skills:
        blank = owning.blank_skill(caller, owner)
        skill = owning.siblings(blank).filter(name=files.name).first() or blank
        if skill.digest == files.digest:
            results.append(Imported(skill, "unchanged", files.notes))
            continue
        if skill.pk:
            access.require_editing(caller, skill)
            if not replace:
                raise Conflict(
                    f"There is already a different skill named {skill.name!r}. Choose to replace "
                    "it, which keeps its earlier versions."
                )
        results.append(Imported(skill, "updated" if skill.pk else "created", files.notes))
        _write(caller, skill, files, note)
    return results


@transaction.atomic
def delete_skill(*, caller: Caller, skill: Skill | str) -> None:
    found = owning.locked_skill(caller, skill)
    access.require_changing(caller, found)
    owning.log(caller, found, "deleted")
    found.delete()


def _write(caller: Caller, skill: Skill, files: SkillFiles, note: str) -> None:
    if len(note) > limits.NAME_CHARS:
        raise TooLarge(f"note: may have {limits.NAME_CHARS} characters.")
    if files.validated().digest == skill.digest:
        return
    owning.require_room(skill, files.name)
    write_version(skill, files, author_id=caller.user_id, note=" ".join(clean(note).split()))
    owning.log(caller, skill, "added" if skill.version == 1 else "changed")
