"""Agents in departments: a member puts their own forward, and an admin seats it."""

from collections.abc import Iterator
from contextlib import contextmanager

from agents_app.services.agents import find_agent
from core.caller import Caller
from core.errors import Conflict
from orgs import directory, tree
from orgs.activity import log
from orgs.arguments import NewAssignment
from orgs.models import Assignment, Organisation
from orgs.reach import Standing
from orgs.services.locking import changing, managing


def put_forward(*, caller: Caller, org: str, wanted: NewAssignment) -> Assignment:
    """An owner or admin may seat their own agent in the same step."""
    with changing(caller, org) as standing:
        agent = find_agent(caller, wanted.agent)
        row, made = Assignment.objects.get_or_create(membership=standing.membership, agent=agent)
        if not made:
            raise Conflict(f"agent: {agent.name!r} was already put forward here.")
        log(
            standing.organisation,
            caller,
            "agent_put_forward",
            "put forward",
            subject=agent,
            spaces=[],
            for_managers=True,
            for_actor=True,
        )
        if wanted.department is not None:
            standing.require_manager()
            _seat(standing, row, wanted.department)
        return row


def assign_agent(*, caller: Caller, org: str, uid: str, department: str | None) -> Assignment:
    with managing(caller, org) as standing:
        row = directory.find_assignment(standing, uid)
        _seat(standing, row, department)
        return row


def withdraw_agent(*, caller: Caller, org: str, uid: str) -> Assignment:
    with changing(caller, org) as standing:
        row = directory.find_assignment(standing, uid)
        if row.membership != standing.membership:
            standing.require_manager()
        _seat(standing, row, None)
        Assignment.objects.filter(pk=row.pk).delete()
        return row


@contextmanager
def agents_following(organisation: Organisation) -> Iterator[None]:
    """Around a move, under the lock: nobody keeps through their agent a department that they lose.

    An agent that was assigned beyond its owner's reach was put there on purpose, and stays.
    """
    before = _within_owners_reach(organisation)
    yield
    parted = before - _within_owners_reach(organisation)
    rows = Assignment.objects.filter(pk__in=parted, department__isnull=False)
    for row in rows.select_related("agent", "department").order_by("pk"):
        verb, detail = f"Its owner no longer reads {row.department}, so", "was taken out of it"
        log(organisation, None, "agent_assigned", verb, subject=row.agent, detail=detail)
    rows.update(department=None)


def _within_owners_reach(organisation: Organisation) -> set[int]:
    parents = directory.parents(organisation.pk)
    rows = Assignment.objects.filter(membership__organisation=organisation)
    seats = rows.values_list("pk", "department", "membership__department")
    return {pk for pk, seat, owners_seat in seats if owners_seat in tree.above(parents, seat)}


def _seat(standing: Standing, row: Assignment, department: str | None) -> None:
    seat = directory.optional_department(standing, department)
    if seat == row.department:
        return
    verb, detail = ("assigned", f"to {seat}") if seat else ("took", f"out of {row.department}")
    row.department = seat
    row.save(update_fields=["department"])
    log(
        standing.organisation,
        standing.caller,
        "agent_assigned",
        verb,
        subject=row.agent,
        detail=detail,
    )
