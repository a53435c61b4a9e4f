"""`/api/v1/keys/`."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from accounts import services
from accounts.models import ApiKey
from accounts.services.rotation import Rotation, rotate_key
from agents_app.services.keys import usable_capabilities
from gateway.rest.resource import Resource, request_body


class KeySerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    status = serializers.CharField(read_only=True, help_text="active, expired or revoked")
    agent = serializers.SerializerMethodField(help_text="The name of the agent it is for, if any.")
    capabilities = serializers.SerializerMethodField(help_text="No more than its agent has.")
    is_connection = serializers.BooleanField(
        read_only=True, help_text="Whether an app holds it by OAuth, so that it has no secret."
    )

    class Meta:
        model = ApiKey
        fields = read_only_fields = [
            "id",
            "name",
            "prefix",
            "is_connection",
            "agent",
            "capabilities",
            "collection",
            "status",
            "created_at",
            "expires_at",
            "last_used_at",
            "rotated_at",
            "revoked_at",
        ]

    def get_agent(self, key: ApiKey) -> str | None:
        return agent.name if (agent := getattr(key.space, "agent", None)) else None

    def get_capabilities(self, key: ApiKey) -> list[str]:
        agent = getattr(key.space, "agent", None)
        return usable_capabilities(key, agent) if agent else key.capabilities


class CreatedKeySerializer(KeySerializer):
    secret = serializers.SerializerMethodField(help_text="The key itself, shown only here.")

    class Meta(KeySerializer.Meta):
        fields = [*KeySerializer.Meta.fields, "secret"]

    def get_secret(self, key: ApiKey) -> str:
        return self.context["secret"]


class Keys(Resource):
    queryset = ApiKey.objects.none()
    serializer_class = KeySerializer

    def list(self, request: Request) -> HttpResponse:
        """List the keys that are no wider than this one, agents' included, newest first."""
        return self.page_of(services.list_keys(self.admitted.caller).select_related("space__agent"))

    @extend_schema(request=request_body(services.NewKey), responses={201: CreatedKeySerializer})
    def create(self, request: Request) -> HttpResponse:
        """Make a key. Left out, its collection and expiry are this key's own."""

        def make(wanted: services.NewKey) -> Any:
            key, secret = services.create_key(caller=self.admitted.caller, **dict(wanted))
            return CreatedKeySerializer(key, context={"secret": secret}).data

        return self.create_once(services.NewKey, make)

    @extend_schema(request=request_body(Rotation), responses={201: CreatedKeySerializer})
    @action(detail=True, methods=["post"])
    def rotate(self, request: Request, id: str) -> HttpResponse:
        """Make a twin of a key, and let the old one expire after an overlap."""

        def make(wanted: Rotation) -> Any:
            key, secret = rotate_key(caller=self.admitted.caller, uid=id, **dict(wanted))
            return CreatedKeySerializer(key, context={"secret": secret}).data

        return self.create_once(Rotation, make)

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read a key, without its secret."""
        return self.one(services.get_key(caller=self.admitted.caller, uid=id))

    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Revoke a key or a connection. It stays in the list, and its next request is refused."""
        services.revoke_key(caller=self.admitted.caller, uid=id)
        return HttpResponse(status=204)
