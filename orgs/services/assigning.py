"""Agents in departments: a member puts their own forward, and an admin seats it."""

from agents_app.services.agents import find_agent
from core.caller import Caller
from core.errors import Conflict
from orgs import directory
from orgs.activity import log
from orgs.arguments import NewAssignment
from orgs.models import Assignment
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
