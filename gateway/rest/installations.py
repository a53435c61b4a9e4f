"""`/api/v1/listings/<id>/install/` and `/api/v1/listings/installed/`."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request

from core.arguments import A, parse_arguments
from gateway.encoding import json_response
from gateway.idempotency import run_once
from gateway.rest.installation_shapes import (
    ComingUpdateSerializer,
    InstallationSerializer,
    RemovalSerializer,
    RuleToReviewSerializer,
)
from gateway.rest.resource import Resource, request_body
from marketplace.installing import removing, services
from marketplace.installing.arguments import Shown, Verdict, Wanted
from marketplace.installing.finding import find_installation, list_installations
from marketplace.models import Installation


class Installing(Resource):
    queryset = Installation.objects.none()
    serializer_class = InstallationSerializer

    @extend_schema(
        request=request_body(Wanted), parameters=[OpenApiParameter("listing", str, "path")]
    )
    def create(self, request: Request, listing: str) -> HttpResponse:
        """Install a listing, once. A large one is `working` until a worker has stored all of it."""

        def make(wanted: Wanted) -> Any:
            made = services.install(caller=self.admitted.caller, listing=listing, wanted=wanted)
            return InstallationSerializer(made).data

        return self.create_once(Wanted, make)


class Installations(Resource):
    queryset = Installation.objects.none()
    serializer_class = InstallationSerializer

    def list(self, request: Request) -> HttpResponse:
        """List what you installed, for yourself and for your agents, newest first."""
        return self.page_of(list_installations(self.admitted.caller))

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read an installation."""
        return self.one(find_installation(self.admitted.caller, id))

    @extend_schema(responses={200: RemovalSerializer})
    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Uninstall: erase what came, and keep what you added or reworded."""
        removal = removing.uninstall(caller=self.admitted.caller, uid=id)
        return json_response(RemovalSerializer(removal).data)

    @extend_schema(responses=RuleToReviewSerializer(many=True))
    @action(detail=True, serializer_class=RuleToReviewSerializer)
    def review(self, request: Request, id: str) -> HttpResponse:
        """List the rules that wait for your review, and those that you declined."""
        caller = self.admitted.caller
        rules: Any = services.rules_to_review(caller, find_installation(caller, id))
        return self.page_of(rules)

    @extend_schema(request=request_body(Verdict), responses=InstallationSerializer)
    @review.mapping.post
    def give_verdict(self, request: Request, id: str) -> HttpResponse:
        """Accept or decline rules, or accept the skill."""
        caller = self.admitted.caller
        return self._change(
            Verdict, lambda verdict: services.review(caller=caller, uid=id, verdict=verdict)
        )

    @extend_schema(responses=ComingUpdateSerializer)
    @action(detail=True, url_path="update")
    def differences(self, request: Request, id: str) -> HttpResponse:
        """Show what the newest version would change."""
        caller = self.admitted.caller
        coming = services.preview_update(caller, find_installation(caller, id))
        return json_response(ComingUpdateSerializer(coming).data)

    @extend_schema(request=request_body(Shown))
    @differences.mapping.post
    def take_update(self, request: Request, id: str) -> HttpResponse:
        """Update to the version whose differences you read; 409 if a newer one has come since."""
        caller = self.admitted.caller
        return self._change(
            Shown, lambda shown: services.update(caller=caller, uid=id, version=shown.version)
        )

    def _change(self, model: type[A], change: Callable[[A], Installation]) -> HttpResponse:
        given = self.arguments()

        def make() -> Any:
            return InstallationSerializer(change(parse_arguments(model, given))).data

        return json_response(run_once(self.admitted, self.request.path.rstrip("/"), given, make))
