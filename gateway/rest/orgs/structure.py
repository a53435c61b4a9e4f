"""Organisations, their departments and their projects."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from core.arguments import parse_arguments
from gateway.encoding import json_response
from gateway.rest.orgs.base import OrgResource, id_of, in_an_organisation
from gateway.rest.resource import request_body
from orgs import arguments, directory
from orgs.models import Department, Membership, Project
from orgs.services import departments, dissolving, organisations, projects


class OrganisationSerializer(serializers.ModelSerializer):
    """An organisation, and the caller's place in it."""

    id = id_of("organisation")
    name = serializers.CharField(source="organisation.name", read_only=True)
    space = id_of("organisation.space")
    member = id_of(help_text="The caller's id among its members.")
    department = id_of("department", allow_null=True)
    role = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(source="organisation.created_at", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "name", "space", "member", "role", "department", "created_at"]


class DepartmentSerializer(serializers.ModelSerializer):
    id = id_of()
    parent = id_of("parent", allow_null=True)
    space = id_of("space")
    answering = serializers.CharField(read_only=True, help_text="closed, approval or open")

    class Meta:
        model = Department
        fields = read_only_fields = ["id", "name", "parent", "space", "answering", "created_at"]


class ProjectSerializer(serializers.ModelSerializer):
    id = id_of()
    space = id_of("space")
    members = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = read_only_fields = ["id", "name", "space", "members", "created_at"]

    def get_members(self, project: Project) -> list[str]:
        return sorted(member.uid for member in project.members.all())


class RemovedDepartmentSerializer(serializers.Serializer):
    project = ProjectSerializer(allow_null=True, help_text="It keeps what was shared, if any was.")


class Organisations(OrgResource):
    queryset = Membership.objects.none()
    serializer_class = OrganisationSerializer

    def capabilities(self, method: str) -> list[str]:
        return ["manage", "delete"] if method == "DELETE" else ["manage"]

    def list(self, request: Request) -> HttpResponse:
        """List the organisations that you are in."""
        held = Membership.objects.filter(user=self.caller.user_id or 0).order_by("organisation")
        return self.page_of(held.select_related("organisation__space", "department"))

    @extend_schema(request=request_body(arguments.Named))
    def create(self, request: Request) -> HttpResponse:
        """Found an organisation, and become its owner."""
        return self.create_once(
            arguments.Named,
            lambda wanted: self.shape(
                organisations.create_organisation(caller=self.caller, wanted=wanted).membership
            ),
        )

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read an organisation."""
        return self.one(self.standing(id).membership)

    @extend_schema(request=request_body(arguments.Named))
    def partial_update(self, request: Request, id: str) -> HttpResponse:
        """Rename an organisation."""
        wanted = self.wanted(arguments.Named)
        renamed = organisations.rename_organisation(caller=self.caller, org=id, wanted=wanted)
        return self.one(renamed.membership)

    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Erase an organisation and all its spaces. For an owner."""
        organisations.delete_organisation(caller=self.caller, org=id)
        return HttpResponse(status=204)


@in_an_organisation
class Departments(OrgResource):
    queryset = Department.objects.none()
    serializer_class = DepartmentSerializer

    def list(self, request: Request, org: str) -> HttpResponse:
        """List the departments, by name."""
        return self.page_of(directory.departments(self.standing(org)))

    @extend_schema(request=request_body(arguments.NewDepartment))
    def create(self, request: Request, org: str) -> HttpResponse:
        """Add a department, with a space of its own."""
        return self.create_once(
            arguments.NewDepartment,
            lambda wanted: self.shape(
                departments.create_department(caller=self.caller, org=org, wanted=wanted)
            ),
        )

    def retrieve(self, request: Request, org: str, id: str) -> HttpResponse:
        """Read a department."""
        return self.one(directory.find_department(self.standing(org), id))

    @extend_schema(request=request_body(arguments.DepartmentChange))
    def partial_update(self, request: Request, org: str, id: str) -> HttpResponse:
        """Rename or move a department, or set how it answers. A null `parent` is the top."""
        wanted = self.wanted(arguments.DepartmentChange)
        return self.one(
            departments.change_department(caller=self.caller, org=org, department=id, wanted=wanted)
        )

    @extend_schema(
        parameters=[
            OpenApiParameter(
                "people_to", str, description="Where its people go. Default: nowhere."
            ),
            OpenApiParameter("kept_for", str, enum=["readers", "nobody"], default="readers"),
        ],
        responses={200: RemovedDepartmentSerializer},
    )
    def destroy(self, request: Request, org: str, id: str) -> HttpResponse:
        """Remove a department. Its children move up, and its space becomes a project."""
        wanted = parse_arguments(arguments.DepartmentRemoval, request.query_params.dict())
        kept = dissolving.remove_department(
            caller=self.caller, org=org, department=id, wanted=wanted
        )
        return json_response(RemovedDepartmentSerializer({"project": kept}).data)


@in_an_organisation
class Projects(OrgResource):
    queryset = Project.objects.none()
    serializer_class = ProjectSerializer

    def capabilities(self, method: str) -> list[str]:
        return ["manage", "delete"] if method == "DELETE" else ["manage"]

    def list(self, request: Request, org: str) -> HttpResponse:
        """List your projects; for an owner or admin, all of them."""
        return self.page_of(directory.projects(self.standing(org)).prefetch_related("members"))

    @extend_schema(request=request_body(arguments.NewProject))
    def create(self, request: Request, org: str) -> HttpResponse:
        """Start a project, with a space that only its members read."""
        return self.create_once(
            arguments.NewProject,
            lambda wanted: self.shape(
                projects.create_project(caller=self.caller, org=org, wanted=wanted)
            ),
        )

    def retrieve(self, request: Request, org: str, id: str) -> HttpResponse:
        """Read a project."""
        return self.one(directory.find_project(self.standing(org), id))

    @extend_schema(request=request_body(arguments.ProjectChange))
    def partial_update(self, request: Request, org: str, id: str) -> HttpResponse:
        """Rename a project, or replace its list of members."""
        wanted = self.wanted(arguments.ProjectChange)
        return self.one(
            projects.change_project(caller=self.caller, org=org, project=id, wanted=wanted)
        )

    def destroy(self, request: Request, org: str, id: str) -> HttpResponse:
        """Erase a project and the copies in its space."""
        projects.delete_project(caller=self.caller, org=org, project=id)
        return HttpResponse(status=204)
