"""`/api/v1/attachments/<id>`."""

from django.http import HttpResponseBase
from rest_framework.request import Request

from core.caller import Caller
from core.schema import Schema
from gateway.rest.base import ApiView
from memory.files.attachments import find_attachment
from memory.files.serving import attachment_response

_BYTES = {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}


class AttachmentView(ApiView):
    http_method_names = ["get", "head"]

    def get(self, request: Request, uid: str) -> HttpResponseBase:
        caller = self.admitted.caller
        # An image search gives links to what it found, and needs only `ingest`.
        if "ingest" not in caller.capabilities:
            caller.require("read")
        return attachment_response(request._request, find_attachment(caller, uid))


def attachment_paths(caller: Caller) -> dict[str, Schema]:
    """The route as OpenAPI describes it, for a caller who may use it."""
    operation = {
        "operationId": "attachments_retrieve",
        "summary": "Download an attachment",
        "tags": ["attachments"],
        "parameters": [
            {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}},
            {"name": "Range", "in": "header", "schema": {"type": "string"}},
        ],
        "responses": {
            "200": {"description": "The file.", **_BYTES},
            "206": {"description": "The range that was asked for.", **_BYTES},
        },
    }
    may_use = caller.capabilities & {"read", "ingest"}
    return {"/api/v1/attachments/{id}": {"get": operation}} if may_use else {}
