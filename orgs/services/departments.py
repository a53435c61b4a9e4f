"""Growing and reshaping the tree."""

from typing import Any

from django.db.models import QuerySet

from core import limits
from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument, TooLarge
from memory.models import Space
from orgs import directory, tree
from orgs.activity import log
from orgs.arguments import DepartmentChange, NewDepartment
from orgs.models import Department
from orgs.reach import Standing
from orgs.services.assigning import agents_following
from orgs.services.locking import changing, managing

_ANSWERS = {
    "closed": "closed {} to questions",
    "approval": "set {} to answer after a person approves",
    "open": "set {} to answer at once",
}


def create_department(*, caller: Caller, org: str, wanted: NewDepartment) -> Department:
    with managing(caller, org) as standing:
        organisation = standing.organisation
        if organisation.departments.count() >= limits.DEPARTMENTS:
            raise TooLarge(f"An organisation has at most {limits.DEPARTMENTS:,} departments.")
        check_name(organisation.departments.all(), wanted.name)
        department = Department(
            organisation=organisation, name=wanted.name, answering=wanted.answering
        )
        department.parent = directory.optional_department(standing, wanted.parent)
        check_parent(department, department.parent)
        department.space = Space.objects.create()
        department.save()
        under = f" under {department.parent.name}" if department.parent else ""
        log(organisation, caller, "department_created", f"added {department.name}{under}")
        return department


def change_department(
    *, caller: Caller, org: str, department: str, wanted: DepartmentChange
) -> Department:
    with changing(caller, org) as standing:
        row = directory.find_department(standing, department)
        done = []
        if wanted.name not in (None, row.name) or "parent" in wanted.model_fields_set:
            standing.require_manager()
        if wanted.name and wanted.name != row.name:
            check_name(standing.organisation.departments.exclude(pk=row.pk), wanted.name)
            done.append(f"renamed {row.name} to {wanted.name}")
            row.name = wanted.name
        if "parent" in wanted.model_fields_set:
            parent = directory.optional_department(standing, wanted.parent)
            if parent != row.parent:
                check_parent(row, parent)
                row.parent = parent
                done.append(
                    f"moved {row.name} {f'under {parent.name}' if parent else 'to the top'}"
                )
        if wanted.answering and wanted.answering != row.answering:
            if not chooses_answering(standing, row):
                raise Forbidden(
                    "Only its own people, or an admin, choose how a department answers."
                )
            row.answering = wanted.answering
            done.append(_ANSWERS[row.answering].format(row.name))
        for verb in done:
            log(standing.organisation, caller, "department_changed", verb)
        with agents_following(standing.organisation):
            row.save(update_fields=["name", "parent", "answering"])
        return row


def chooses_answering(standing: Standing, department: Department) -> bool:
    return standing.manages or (standing.writes and standing.department_id == department.pk)


def check_name(others: QuerySet[Any], name: str) -> None:
    if directory.named(others, name).exists():
        what = others.model._meta.verbose_name
        raise Conflict(f"name: there is already a {what} named {name!r}.")


def check_parent(department: Department, parent: Department | None) -> None:
    """Call this under the organisation's lock: two moves that each pass can make a cycle."""
    if parent is None:
        return
    if parent.organisation_id != department.organisation_id:
        raise InvalidArgument("parent: it belongs to another organisation.")
    parents = directory.parents(department.organisation_id)
    chain = tree.above(parents, parent.pk)
    if department.pk in chain:
        raise InvalidArgument("parent: a department cannot go under itself, or one beneath it.")
    height = len(tree.levels(parents, department.pk)) or 1
    if len(chain) + height > limits.DEPARTMENT_DEPTH:
        raise InvalidArgument(f"parent: departments nest at most {limits.DEPARTMENT_DEPTH} deep.")
