"""`/api/v1/sources/`."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from core.arguments import Arguments, parse_arguments, storable
from core.ids import bare_id
from core.schema import schema_of
from fernery.secrets import redact
from gateway.encoding import json_response
from gateway.rest.resource import Resource, request_body
from memory.ingest import sources
from memory.ingest.arguments import LONGEST_POLL_MINUTES
from memory.jobs.shapes import JobData, job_data
from memory.models import Source
from memory.shapes import Deleted


class NewPolling(Arguments):
    poll_minutes: int | None = Field(ge=0, le=LONGEST_POLL_MINUTES, description="0 or null stops.")


class SourceSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    collection = serializers.CharField(source="collection.name", read_only=True)
    memories = serializers.IntegerField(read_only=True)
    url = serializers.SerializerMethodField()

    class Meta:
        model = Source
        fields = read_only_fields = [
            *("id", "name", "collection", "format", "size", "memories", "url", "query"),
            *("poll_minutes", "poll_at", "created_at", "loaded_at"),
        ]

    def get_url(self, source: Source) -> str | None:
        return source.url and redact(source.url)[0]


class Sources(Resource):
    queryset = Source.objects.none()
    serializer_class = SourceSerializer

    def capabilities(self, method: str) -> list[str]:
        return ["manage", *{"GET": [], "DELETE": ["delete"]}.get(method, ["ingest"])]

    def list(self, request: Request) -> HttpResponse:
        """List the files, pages, feeds and searches that were brought in, newest first."""
        return self.page_of(sources.sources_of(self.admitted.caller))

    def retrieve(self, request: Request, id: str) -> HttpResponse:
        """Read a source."""
        return self.one(sources.find_source(**self._named(id)))

    @extend_schema(request=request_body(NewPolling))
    def partial_update(self, request: Request, id: str) -> HttpResponse:
        """Change how often a page, feed or search is fetched again."""
        minutes = parse_arguments(NewPolling, self.arguments()).poll_minutes
        return self.one(sources.set_polling(**self._named(id), minutes=minutes))

    @extend_schema(request=None, responses={202: schema_of(JobData)})
    @action(detail=True, methods=["post"])
    def refresh(self, request: Request, id: str) -> HttpResponse:
        """Fetch a page, feed or search again now. Follow the job with memory_job."""
        return self.once(lambda: job_data(sources.refresh_source(**self._named(id))), 202)

    @extend_schema(responses={200: schema_of(Deleted)})
    def destroy(self, request: Request, id: str) -> HttpResponse:
        """Erase a source and every memory that came from it."""
        return json_response(Deleted(deleted=sources.remove_source(**self._named(id))))

    def _named(self, given: str) -> dict[str, Any]:
        return {"caller": self.admitted.caller, "uid": bare_id(storable(given))}
