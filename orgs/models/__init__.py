from orgs.models.activity import Activity
from orgs.models.invitations import Invitation, Mailing
from orgs.models.sharing import Share
from orgs.models.structure import Assignment, Department, Membership, Organisation, Project, Role

__all__ = [
    "Activity",
    "Assignment",
    "Department",
    "Invitation",
    "Mailing",
    "Membership",
    "Organisation",
    "Project",
    "Role",
    "Share",
]
