from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from core.arguments import A, parse_arguments, storable
from core.caller import Caller
from gateway.rest.resource import Resource
from orgs import reach
from orgs.reach import Standing
from orgs.services.locking import require_account

in_an_organisation = extend_schema(
    parameters=[OpenApiParameter("org", str, "path", description="The organisation's id.")]
)


def id_of(source: str = "", **options: Any) -> Any:
    return serializers.CharField(source=f"{source}.uid".lstrip("."), read_only=True, **options)


class OrgResource(Resource):
    def authenticate(self, request: Request) -> None:
        super().authenticate(request)
        require_account(self.caller)

    @property
    def caller(self) -> Caller:
        return self.admitted.caller

    def standing(self, org: str) -> Standing:
        return reach.standing(self.caller, storable(org))

    def wanted(self, model: type[A]) -> A:
        return parse_arguments(model, self.arguments())

    def shape(self, row: Any) -> Any:
        return self.get_serializer(row).data
