"""`/api/v1/orgs/`, and what is nested in one."""

from gateway.rest.orgs.people import Assignments, Invitations, Members
from gateway.rest.orgs.structure import Departments, Organisations, Projects

WITHIN_AN_ORGANISATION = {
    "departments": Departments,
    "projects": Projects,
    "members": Members,
    "invitations": Invitations,
    "agents": Assignments,
}

__all__ = ["WITHIN_AN_ORGANISATION", "Organisations"]
