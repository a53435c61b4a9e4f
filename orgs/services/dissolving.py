"""Removing a department.

Its space is never merged into another, which would show it to new readers. It becomes a project,
so every id, history and source in it stays as it was.
"""

import hashlib
from dataclasses import dataclass
from itertools import count
from typing import Any

from django.db.models import Q

from core import limits
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from memory.writing.deleting import delete_space
from orgs import directory, tree
from orgs.activity import log
from orgs.arguments import DepartmentRemoval
from orgs.models import Assignment, Department, Membership, Project
from orgs.reach import Standing
from orgs.services.assigning import agents_following
from orgs.services.locking import managing


@dataclass(frozen=True, slots=True)
class Plan:
    """All that a removal would do."""

    department: Department
    children: list[Department]
    """They move up to its parent, whose people already read them."""
    people: list[Membership]
    people_to: Department | None
    gained: list[Department]
    """What its people do not read now, and would."""
    lost: list[Department]
    agents: list[Assignment]
    """They wait to be assigned again."""
    holds_memories: bool
    keepers: list[Membership]
    """The members of the project that its space becomes."""

    @property
    def seal(self) -> str:
        """Differs whenever someone else would come to read something."""
        parts: list[list[Any]] = [self.people, self.gained, self.keepers]
        return hashlib.sha256(repr([[row.pk for row in p] for p in parts]).encode()).hexdigest()


def plan_removal(standing: Standing, department: str, wanted: DepartmentRemoval) -> Plan:
    standing.require_manager()
    row = directory.find_department(standing, department)
    target = directory.optional_department(standing, wanted.people_to)
    if target == row:
        raise InvalidArgument("people_to: choose a department that stays.")
    everyone = list(directory.departments(standing))
    parents = {each.pk: each.parent_id for each in everyone}
    before = tree.beneath(parents, row.pk) - {row.pk}
    after = tree.beneath(tree.without(parents, row.pk), target.pk if target else None)
    readers = list(directory.members(standing).filter(department__in=tree.above(parents, row.pk)))
    unseated = Q(department=row) | Q(membership__department=row, department__in=before - after)
    return Plan(
        department=row,
        children=[each for each in everyone if each.parent_id == row.pk],
        people=[each for each in readers if each.department_id == row.pk],
        people_to=target,
        gained=[each for each in everyone if each.pk in after and each.pk not in before],
        lost=[each for each in everyone if each.pk in before and each.pk not in after],
        agents=list(directory.assignments(standing).filter(unseated)),
        holds_memories=row.space.memories.exists(),
        keepers=readers if wanted.kept_for == "readers" else [],
    )


def remove_department(
    *, caller: Caller, org: str, department: str, wanted: DepartmentRemoval, seal: str | None = None
) -> Project | None:
    """The project that keeps what was shared, if anything was. `seal` is that of the plan shown."""
    with managing(caller, org) as standing:
        plan = plan_removal(standing, department, wanted)
        if seal not in (None, plan.seal):
            raise Conflict("This is no longer what would happen. Read it again before you confirm.")
        row, organisation = plan.department, standing.organisation
        moved = f", and moved its people to {plan.people_to}" if plan.people_to else ""
        verb = f"removed {row.name}{moved if plan.people else ''}"
        log(organisation, caller, "department_removed", verb)
        with agents_following(organisation):
            row.children.update(parent=row.parent_id)
            row.members.update(department=plan.people_to)
            Department.objects.filter(pk=row.pk).delete()
        if not plan.holds_memories:
            delete_space(row.space)
            return None
        project = organisation.projects.create(name=_free_name(row), space=row.space)
        project.members.set(plan.keepers)
        kept = f"What was shared with {row.name} is kept in the project {project.name}"
        log(organisation, None, "project_created", kept, spaces=[row.space_id], for_managers=True)
        return project


def _free_name(department: Department) -> str:
    taken = Project.objects.filter(organisation=department.organisation_id)
    endings = (f" (former department{f' {n}' if n > 1 else ''})" for n in count(1))
    names = (department.name[: limits.NAME_CHARS - len(end)] + end for end in endings)
    return next(name for name in names if not directory.named(taken, name).exists())
