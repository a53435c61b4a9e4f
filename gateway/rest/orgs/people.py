"""An organisation's members, invitations and agents."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from core.arguments import parse_arguments
from gateway.encoding import json_response
from gateway.idempotency import run_once
from gateway.rest.orgs.base import OrgResource, id_of, in_an_organisation
from gateway.rest.resource import request_body
from orgs import arguments, directory
from orgs.models import Assignment, Invitation, Membership
from orgs.services import assigning, inviting, members


class MemberSerializer(serializers.ModelSerializer):
    id = id_of()
    email = serializers.CharField(source="user.email", read_only=True)
    role = serializers.CharField(read_only=True, help_text="owner, admin, member or viewer")
    department = id_of("department", allow_null=True)

    class Meta:
        model = Membership
        fields = read_only_fields = ["id", "email", "role", "department", "joined_at"]


class InvitationSerializer(serializers.ModelSerializer):
    id = id_of()
    role = serializers.CharField(read_only=True)
    department = id_of("department", allow_null=True)
    inviter = id_of("inviter")

    class Meta:
        model = Invitation
        fields = read_only_fields = [
            *("id", "email", "role", "department", "inviter", "created_at", "expires_at")
        ]


class SentInvitationSerializer(InvitationSerializer):
    link = serializers.CharField(read_only=True, help_text="To pass on. It is shown only here.")
    mail = serializers.CharField(
        read_only=True,
        allow_null=True,
        help_text="sent; logged, if the server has no mail; failed; or null for a repeat.",
    )

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link", "mail"]


class AssignmentSerializer(serializers.ModelSerializer):
    id = id_of()
    name = serializers.CharField(source="agent.name", read_only=True)
    member = id_of("membership", help_text="Its owner.")
    department = id_of("department", allow_null=True)

    class Meta:
        model = Assignment
        fields = ["id", "name", "member", "department"]


@in_an_organisation
class Members(OrgResource):
    queryset = Membership.objects.none()
    serializer_class = MemberSerializer

    def list(self, request: Request, org: str) -> HttpResponse:
        """List the members, by address. People join by accepting an invitation."""
        return self.page_of(directory.members(self.standing(org)))

    def retrieve(self, request: Request, org: str, id: str) -> HttpResponse:
        """Read a member."""
        return self.one(directory.find_member(self.standing(org), id))

    @extend_schema(request=request_body(arguments.MemberChange))
    def partial_update(self, request: Request, org: str, id: str) -> HttpResponse:
        """Change a member's role or department. It holds from their next request."""
        wanted = self.wanted(arguments.MemberChange)
        return self.one(
            members.change_member(caller=self.caller, org=org, member=id, wanted=wanted)
        )

    def destroy(self, request: Request, org: str, id: str) -> HttpResponse:
        """Remove a member, or leave. What they shared stays."""
        members.remove_member(caller=self.caller, org=org, member=id)
        return HttpResponse(status=204)


@in_an_organisation
class Invitations(OrgResource):
    queryset = Invitation.objects.none()
    serializer_class = InvitationSerializer

    def list(self, request: Request, org: str) -> HttpResponse:
        """List the invitations not yet accepted, newest first. For an owner or admin."""
        return self.page_of(directory.invitations(self.standing(org)))

    @extend_schema(
        request=request_body(arguments.NewInvitation), responses={201: SentInvitationSerializer}
    )
    def create(self, request: Request, org: str) -> HttpResponse:
        """Invite an address by e-mail, in place of any earlier invitation to it."""
        given = self.arguments()
        made: list[inviting.Invited] = []

        def make() -> Any:
            wanted = parse_arguments(arguments.NewInvitation, given)
            made.append(inviting.invite(caller=self.caller, org=org, wanted=wanted))
            return self.shape(made[0].invitation) | {"link": made[0].link}

        # The mail goes once the reply has been stored, so its fate is added afterwards.
        reply = run_once(self.admitted, request.path.rstrip("/"), given, make)
        return json_response(reply | {"mail": made[0].mail if made else None}, 201)

    def retrieve(self, request: Request, org: str, id: str) -> HttpResponse:
        """Read an invitation, without its link."""
        return self.one(directory.find_invitation(self.standing(org), id))

    def destroy(self, request: Request, org: str, id: str) -> HttpResponse:
        """Revoke an invitation."""
        inviting.revoke_invitation(caller=self.caller, org=org, uid=id)
        return HttpResponse(status=204)


@in_an_organisation
class Assignments(OrgResource):
    queryset = Assignment.objects.none()
    serializer_class = AssignmentSerializer

    def list(self, request: Request, org: str) -> HttpResponse:
        """List the agents that members have put forward."""
        return self.page_of(directory.assignments(self.standing(org)))

    @extend_schema(request=request_body(arguments.NewAssignment))
    def create(self, request: Request, org: str) -> HttpResponse:
        """Put one of your agents forward. An owner or admin may give its `department` too."""
        return self.create_once(
            arguments.NewAssignment,
            lambda wanted: self.shape(
                assigning.put_forward(caller=self.caller, org=org, wanted=wanted)
            ),
        )

    def retrieve(self, request: Request, org: str, id: str) -> HttpResponse:
        """Read an agent's place in the organisation."""
        return self.one(directory.find_assignment(self.standing(org), id))

    @extend_schema(request=request_body(arguments.AssignmentChange))
    def partial_update(self, request: Request, org: str, id: str) -> HttpResponse:
        """Assign an agent a department or, with null, none."""
        seat = self.wanted(arguments.AssignmentChange).department
        return self.one(
            assigning.assign_agent(caller=self.caller, org=org, uid=id, department=seat)
        )

    def destroy(self, request: Request, org: str, id: str) -> HttpResponse:
        """Take an agent out of the organisation."""
        assigning.withdraw_agent(caller=self.caller, org=org, uid=id)
        return HttpResponse(status=204)
