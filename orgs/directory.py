"""What a member may know of their organisation's people and parts. None of it is a memory."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Q, QuerySet, Value
from django.db.models.functions import Lower

from core.arguments import storable
from core.caller import Caller
from core.errors import NotFound
from core.ids import bare_id
from memory.reading.scope import scope_of
from memory.reading.stats import count_by_space
from orgs.models import Assignment, Department, Invitation, Membership, Project
from orgs.reach import Standing
from orgs.tree import Parents


@dataclass(slots=True)
class Branch:
    department: Department
    people: int
    depth: int = 0
    children: list["Branch"] = field(default_factory=list)


def departments(standing: Standing) -> QuerySet[Department]:
    rows = standing.organisation.departments.select_related("space", "parent")
    return rows.order_by(Lower("name"))


def members(standing: Standing) -> QuerySet[Membership]:
    rows = standing.organisation.members.select_related("user", "department")
    return rows.order_by("user__email")


def projects(standing: Standing) -> QuerySet[Project]:
    """A project is known only to its people, and to owners and admins."""
    rows = standing.organisation.projects.select_related("space").order_by(Lower("name"))
    return rows if standing.manages else rows.filter(space__in=standing.space_ids)


def assignments(standing: Standing) -> QuerySet[Assignment]:
    """Anyone may know which agents read a department; one that waits is less public."""
    rows = Assignment.objects.filter(membership__organisation=standing.organisation)
    if not standing.manages:
        rows = rows.filter(Q(membership=standing.membership) | Q(department__isnull=False))
    return rows.select_related("agent", "department", "membership__user").order_by("pk")


def invitations(standing: Standing) -> QuerySet[Invitation]:
    standing.require_manager()
    rows = standing.organisation.invitations.select_related("department", "inviter__user")
    return rows.order_by("-pk")


def named(rows: QuerySet[Any], name: str) -> QuerySet[Any]:
    """Those of this whole name, in any case, compared as the unique constraints compare."""
    return rows.alias(folded=Lower("name")).filter(folded=Lower(Value(storable(name))))


def by_id(rows: QuerySet[Any], uid: str) -> Any:
    return rows.filter(uid=bare_id(storable(uid))).first()


def find_department(standing: Standing, given: str) -> Department:
    rows = departments(standing)
    return by_id(rows, given) or named(rows, given).first() or _missing("department", given)


def optional_department(standing: Standing, given: str | None) -> Department | None:
    return None if given is None else find_department(standing, given)


def find_project(standing: Standing, given: str) -> Project:
    rows = projects(standing)
    return by_id(rows, given) or named(rows, given).first() or _missing("project", given)


def find_member(standing: Standing, given: str) -> Membership:
    rows = members(standing)
    found = by_id(rows, given) or rows.filter(user__email=storable(given).lower()).first()
    return found or _missing("member", given)


def find_assignment(standing: Standing, uid: str) -> Assignment:
    return by_id(assignments(standing), uid) or _missing("agent", uid)


def find_invitation(standing: Standing, uid: str) -> Invitation:
    return by_id(invitations(standing), uid) or _missing("invitation", uid)


def parents(organisation_id: int) -> Parents:
    rows = Department.objects.filter(organisation=organisation_id)
    return dict(rows.values_list("pk", "parent"))


def chart(standing: Standing) -> list[Branch]:
    """Every department, each before those beneath it. Those at the top have a depth of 0."""
    counted = departments(standing).annotate(people=Count("members"))
    branches = {each.pk: Branch(each, each.people) for each in counted}
    top: list[Branch] = []
    for branch in branches.values():
        parent = branch.department.parent_id
        (branches[parent].children if parent else top).append(branch)
    ordered, waiting = [], top[::-1]
    while waiting:
        ordered.append(branch := waiting.pop())
        for child in reversed(branch.children):
            child.depth = branch.depth + 1
            waiting.append(child)
    return ordered


def sizes(standing: Standing) -> dict[int, int]:
    """How many memories hold now in each space that the caller reads, and in no other."""
    first, *others = (place.space for place in standing.places)
    return count_by_space(scope_of(Caller(first, shared=tuple(others))))


def _missing(what: str, given: str) -> Any:
    raise NotFound(f"This organisation has no {what} {storable(given)[:80]!r}.")
