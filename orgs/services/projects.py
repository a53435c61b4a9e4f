"""Projects: a space for people from any departments."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from core import limits
from core.caller import Caller
from core.errors import NotFound, TooLarge
from memory.models import Space
from memory.writing.deleting import delete_space
from orgs import directory
from orgs.activity import log
from orgs.arguments import NewProject, ProjectChange
from orgs.models import Project
from orgs.reach import Standing
from orgs.services.departments import check_name
from orgs.services.locking import managing


def create_project(*, caller: Caller, org: str, wanted: NewProject) -> Project:
    with managing(caller, org) as standing:
        existing = standing.organisation.projects
        if existing.count() >= limits.PROJECTS:
            raise TooLarge(f"An organisation has at most {limits.PROJECTS:,} projects.")
        check_name(existing.all(), wanted.name)
        project = existing.create(name=wanted.name, space=Space.objects.create())
        _log(standing, project, "project_created", f"started the project {project.name}")
        _set_members(standing, project, wanted.members)
        return project


def change_project(*, caller: Caller, org: str, project: str, wanted: ProjectChange) -> Project:
    with managing(caller, org) as standing:
        row = directory.find_project(standing, project)
        if wanted.name and wanted.name != row.name:
            check_name(standing.organisation.projects.exclude(pk=row.pk), wanted.name)
            _log(standing, row, "project_changed", f"renamed {row.name} to {wanted.name}")
            row.name = wanted.name
            row.save(update_fields=["name"])
        if wanted.members is not None:
            _set_members(standing, row, wanted.members)
        return row


def delete_project(*, caller: Caller, org: str, project: str) -> None:
    """Erases the copies in its space. Their originals stay with whoever shared them."""
    caller.require("delete")
    with managing(caller, org) as standing:
        row = directory.find_project(standing, project)
        _log(standing, row, "project_deleted", f"deleted the project {row.name}")
        row.delete()
        delete_space(row.space)


def _set_members(standing: Standing, project: Project, given: Sequence[str]) -> None:
    names = {name.lower() for name in given}
    chosen = set(directory.members(standing).filter(Q(uid__in=names) | Q(user__email__in=names)))
    if unknown := names - {name for each in chosen for name in (each.uid, each.user.email)}:
        raise NotFound(f"members: this organisation has no member {min(unknown)[:80]!r}.")
    before = set(project.members.select_related("user"))
    project.members.set(chosen)
    for verb, word, people in [
        ("added", "to", chosen - before),
        ("removed", "from", before - chosen),
    ]:
        for member in sorted(people, key=lambda each: each.pk):
            detail = f"{word} {project.name}"
            _log(standing, project, "project_changed", verb, subject=member.user, detail=detail)


def _log(standing: Standing, project: Project, action: str, verb: str, **more: Any) -> None:
    more |= {"spaces": [project.space_id], "for_managers": True}
    log(standing.organisation, standing.caller, action, verb, **more)
