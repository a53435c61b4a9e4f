"""`/api/v1/collections/`."""

from typing import Annotated, Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import StringConstraints
from rest_framework import serializers
from rest_framework.request import Request

from core import limits
from core.arguments import Arguments, Name, parse_arguments, storable
from core.ids import bare_id
from core.schema import schema_of
from gateway.encoding import json_response
from gateway.rest.resource import Resource, request_body
from memory import collections
from memory.models import Collection
from memory.shapes import Deleted

Description = Annotated[str, StringConstraints(max_length=limits.LONG_NAME_CHARS)]


class NewCollection(Arguments):
    name: Name
    description: Description = ""


class NewDescription(Arguments):
    description: Description


class CollectionSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)

    class Meta:
        model = Collection
        fields = read_only_fields = ["id", "name", "description", "memory_count", "created_at"]


class Collections(Resource):
    queryset = Collection.objects.none()
    serializer_class = CollectionSerializer

    def capabilities(self, method: str) -> list[str]:
        return ["manage", "delete"] if method == "DELETE" else ["manage"]

    def list(self, request: Request) -> HttpResponse:
        """List the collections, by name."""
        return self.page_of(collections.visible_collections(self.admitted.caller))

    @extend_schema(request=request_body(NewCollection))
    def create(self, request: Request) -> HttpResponse:
        """Make an empty collection. Adding a memory to a new name makes one too."""

        def make(wanted: NewCollection) -> Any:
            made = collections.create_collection(caller=self.admitted.caller, **dict(wanted))
            return CollectionSerializer(made).data

        return self.create_once(NewCollection, make)

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read a collection."""
        return self.one(collections.get_collection(self.admitted.caller, _uid(id)))

    @extend_schema(request=request_body(NewDescription))
    def partial_update(self, request: Request, id: str) -> HttpResponse:
        """Change a collection's description."""
        description = parse_arguments(NewDescription, self.arguments()).description
        changed = collections.describe_collection(
            caller=self.admitted.caller, uid=_uid(id), description=description
        )
        return self.one(changed)

    @extend_schema(responses={200: schema_of(Deleted)})
    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Erase a collection and every memory in it."""
        count = collections.delete_collection(caller=self.admitted.caller, uid=_uid(id))
        return json_response(Deleted(deleted=count))


def _uid(given: str) -> str:
    return bare_id(storable(given))
