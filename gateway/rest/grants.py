"""`/api/v1/grants/`."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from agents_app.models import Grant
from agents_app.services import grants
from agents_app.services.arguments import NewGrant
from gateway.rest.resource import Resource, request_body


class GrantSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    owner = serializers.CharField(source="owner.name", read_only=True)
    owner_id = serializers.CharField(source="owner.uid", read_only=True)
    grantee = serializers.CharField(source="grantee.name", read_only=True)
    grantee_id = serializers.CharField(source="grantee.uid", read_only=True)
    permission = serializers.CharField(read_only=True, help_text="read or offer")

    class Meta:
        model = Grant
        fields = read_only_fields = [
            *("id", "owner", "owner_id", "grantee", "grantee_id", "permission", "collection"),
            *("created_at", "expires_at"),
        ]


class Grants(Resource):
    queryset = Grant.objects.none()
    serializer_class = GrantSerializer

    def list(self, request: Request) -> HttpResponse:
        """List the grants in force that are no wider than this key, newest first."""
        return self.page_of(grants.list_grants(self.admitted.caller))

    @extend_schema(request=request_body(NewGrant))
    def create(self, request: Request) -> HttpResponse:
        """Let the grantee ask the owner, or offer to it. The same grant again sets its expiry."""

        def make(wanted: NewGrant) -> Any:
            made = grants.create_grant(caller=self.admitted.caller, **dict(wanted))
            return GrantSerializer(made).data

        return self.create_once(NewGrant, make)

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read a grant."""
        return self.one(grants.get_grant(self.admitted.caller, id))

    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Revoke a grant, with the offers made under it. Copies already accepted stay."""
        grants.revoke_grant(caller=self.admitted.caller, uid=id)
        return HttpResponse(status=204)
