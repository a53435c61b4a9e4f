from orgs.models.activity import Activity
from orgs.models.claims import Basis, Claim, Disagreement, Evidence, Root, Verification
from orgs.models.invitations import Invitation, Mailing
from orgs.models.questions import Question, Release, Target
from orgs.models.sharing import Share
from orgs.models.structure import Assignment, Department, Membership, Organisation, Project, Role

__all__ = [
    "Activity",
    "Assignment",
    "Basis",
    "Claim",
    "Department",
    "Disagreement",
    "Evidence",
    "Invitation",
    "Mailing",
    "Membership",
    "Organisation",
    "Project",
    "Question",
    "Release",
    "Role",
    "Root",
    "Share",
    "Target",
    "Verification",
]
