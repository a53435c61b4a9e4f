"""A skill belongs to an account, so it is installed once, and given to any of its agents."""

from dataclasses import replace

from core.caller import Caller
from marketplace.models import Installation, Release
from skills import services
from skills.format import FileDiff, SkillFiles, diff_files
from skills.models import Skill


def files_of(release: Release) -> SkillFiles:
    return SkillFiles.from_files({item.path: item.text.encode() for item in release.items.all()})


def take_skill(caller: Caller, installation: Installation, release: Release) -> None:
    """Inactive, unless its files are just those that were accepted."""
    files, note = files_of(release), f"Version {release.number} of the listing"
    if installation.skill:
        services.update_installed_skill(
            caller=caller, skill=installation.skill, files=files, note=note
        )
    else:
        installation.skill = services.install_skill(
            caller=caller, files=files, origin=installation.origin, note=note
        )
    installation.title, installation.version = release.listing.title, release.number
    installation.save()


def give_skill(caller: Caller, skill: Skill, agent: str) -> None:
    have_it = services.assigned_agents(caller, skill).values_list("uid", flat=True)
    services.assign_skill(caller=caller, skill=skill, agents=[*have_it, agent])


def file_differences(skill: Skill, release: Release) -> list[FileDiff]:
    new = replace(files_of(release), name=skill.name)
    return diff_files(services.read_files(skill).files, new.files)
