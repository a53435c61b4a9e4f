from orgs.models.sharing import Share
from orgs.models.structure import Assignment, Department, Membership, Organisation, Project, Role

__all__ = ["Assignment", "Department", "Membership", "Organisation", "Project", "Role", "Share"]
