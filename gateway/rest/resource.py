"""The base of the resources that need the `manage` capability."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpResponse
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.viewsets import GenericViewSet

from core import limits
from core.arguments import A, Arguments, parse_arguments
from core.schema import Schema, schema_of
from gateway.encoding import json_response
from gateway.idempotency import run_once
from gateway.rest.base import ApiView


def request_body(arguments: type[Arguments]) -> dict[str, Schema]:
    return {"application/json": schema_of(arguments)}


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = limits.PAGE_ITEMS
    invalid_page_message = "There is no such page. Follow `next` from the first one."


class Resource(ApiView, GenericViewSet):
    """Input is checked as a tool's is; serializers only shape the output."""

    http_method_names = ["get", "post", "patch", "delete"]
    pagination_class = Pages
    lookup_field = "uid"
    lookup_url_kwarg = "id"

    def capabilities(self, method: str) -> list[str]:
        return ["manage"]

    def authenticate(self, request: Request) -> None:
        super().authenticate(request)
        for capability in self.capabilities(str(request.method)):
            self.admitted.caller.require(capability)

    def page_of(self, rows: QuerySet[Any]) -> HttpResponse:
        page = self.get_serializer(self.paginate_queryset(rows), many=True).data
        return json_response(self.get_paginated_response(page).data)

    def one(self, row: Model) -> HttpResponse:
        return json_response(self.get_serializer(row).data)

    def create_once(self, model: type[A], make: Callable[[A], Any]) -> HttpResponse:
        given = self.arguments()
        return self.once(lambda: make(parse_arguments(model, given)), 201, given)

    def once(self, write: Callable[[], Any], status: int, given: Any = None) -> HttpResponse:
        route = self.request.path.rstrip("/")
        return json_response(run_once(self.admitted, route, given, write), status)
