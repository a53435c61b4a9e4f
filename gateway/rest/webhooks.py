"""`/api/v1/webhooks/`."""

from functools import partial
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from accounts.services.rotation import Rotation
from core.arguments import Arguments, Id, parse_arguments
from gateway.rest.resource import Resource, request_body
from webhooks import services
from webhooks.arguments import NewWebhook, WebhookChanges
from webhooks.models import Delivery, Webhook
from webhooks.signing import secret_of


class Resend(Arguments):
    delivery: Id | None = Field(None, description="If omitted, all that failed.")


class WebhookSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    status = serializers.CharField(
        read_only=True, help_text="active, paused, gone, failing or expired"
    )

    class Meta:
        model = Webhook
        fields = read_only_fields = [
            *("id", "url", "events", "collection", "status"),
            *("created_at", "expires_at", "delivered_at"),
        ]


class SignedWebhookSerializer(WebhookSerializer):
    secret = serializers.SerializerMethodField(help_text="What its signatures are checked with.")

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]

    def get_secret(self, webhook: Webhook) -> str:
        return secret_of(webhook)


class DeliverySerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True, help_text="Its `webhook-id`.")
    status = serializers.CharField(read_only=True, help_text="pending, delivered or failed")

    class Meta:
        model = Delivery
        fields = read_only_fields = ["id", "type", "data", "status", "created_at", "attempts"]


class ResentSerializer(serializers.Serializer):
    queued = serializers.IntegerField()


class Webhooks(Resource):
    queryset = Webhook.objects.none()
    serializer_class = WebhookSerializer

    def capabilities(self, method: str) -> list[str]:
        return services.NEEDED

    def list(self, request: Request) -> HttpResponse:
        """List the webhooks that are no wider than this key, newest first."""
        return self.page_of(services.list_webhooks(self.admitted.caller))

    @extend_schema(request=request_body(NewWebhook), responses={201: SignedWebhookSerializer})
    def create(self, request: Request) -> HttpResponse:
        """Make a webhook. Left out, its collection and expiry are this key's own."""

        def make(wanted: NewWebhook) -> Any:
            made = services.create_webhook(caller=self.admitted.caller, wanted=wanted)
            return SignedWebhookSerializer(made).data

        return self.create_once(NewWebhook, make)

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read a webhook, without its secret."""
        return self.one(services.get_webhook(self.admitted.caller, id))

    @extend_schema(request=request_body(WebhookChanges))
    def partial_update(self, request: Request, id: str) -> HttpResponse:
        """Change its address or events, or pause it."""
        changes = parse_arguments(WebhookChanges, self.arguments())
        caller = self.admitted.caller
        return self.one(services.change_webhook(caller=caller, uid=id, changes=changes))

    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Delete a webhook, with its log."""
        services.delete_webhook(caller=self.admitted.caller, uid=id)
        return HttpResponse(status=204)

    @extend_schema(request=request_body(Rotation), responses={201: SignedWebhookSerializer})
    @action(detail=True, methods=["post"])
    def rotate(self, request: Request, id: str) -> HttpResponse:
        """Make a new secret. During the overlap, both sign."""

        def make(wanted: Rotation) -> Any:
            made = services.rotate_secret(caller=self.admitted.caller, uid=id, **dict(wanted))
            return SignedWebhookSerializer(made).data

        return self.create_once(Rotation, make)

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, id: str) -> HttpResponse:
        """Send an event of the type `webhook.test`."""
        send = partial(services.send_test, caller=self.admitted.caller, uid=id)
        return self.once(lambda: DeliverySerializer(send()).data, 202)

    @extend_schema(responses=DeliverySerializer(many=True))
    @action(detail=True, serializer_class=DeliverySerializer)
    def deliveries(self, request: Request, id: str) -> HttpResponse:
        """List its deliveries, newest first."""
        webhook = services.get_webhook(self.admitted.caller, id)
        return self.page_of(webhook.deliveries.order_by("-pk"))

    @extend_schema(request=request_body(Resend), responses={202: ResentSerializer})
    @action(detail=True, methods=["post"])
    def resend(self, request: Request, id: str) -> HttpResponse:
        """Send one delivery again, or all that failed."""
        wanted = parse_arguments(Resend, self.arguments()).delivery
        resend = partial(services.resend, caller=self.admitted.caller, uid=id, delivery=wanted)
        return self.once(lambda: {"queued": resend()}, 202, wanted)
