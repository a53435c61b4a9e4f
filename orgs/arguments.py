"""What the pages and the REST API may ask of the services. In a change, omitted fields stay."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from core import limits
from core.arguments import Arguments, Id, Name

RoleName = Literal["owner", "admin", "member", "viewer"]
Answering = Literal["closed", "approval", "open"]
# A name is put in mail headers and in lines that a model reads, so it is one line itself.
Label = Annotated[Name, AfterValidator(lambda name: " ".join(name.split()) or "?")]
DepartmentRef = Annotated[Name | None, Field(description="A department's id or whole name.")]


class Named(Arguments):
    name: Label


class NewDepartment(Named):
    parent: DepartmentRef = None
    answering: Answering = "approval"


class DepartmentChange(Arguments):
    name: Label | None = None
    parent: DepartmentRef = None
    answering: Answering | None = None


class DepartmentRemoval(Arguments):
    people_to: DepartmentRef = None
    kept_for: Literal["readers", "nobody"] = Field(
        "readers", description="Who is put in the project that keeps what was shared."
    )


MemberIds = Annotated[
    list[Id], Field(max_length=limits.PAGE_ITEMS, description="Members' ids or addresses.")
]


class NewProject(Named):
    members: MemberIds = []


class ProjectChange(Arguments):
    name: Label | None = None
    members: MemberIds | None = None


class MemberChange(Arguments):
    role: RoleName | None = None
    department: DepartmentRef = None


class NewInvitation(Arguments):
    email: Name
    role: RoleName = "member"
    department: DepartmentRef = None


class NewAssignment(Arguments):
    agent: Name = Field(description="The name or id of one of your agents.")
    department: DepartmentRef = None


class AssignmentChange(Arguments):
    department: DepartmentRef
