"""The OpenAPI document, which describes only what its reader may call."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request

from core import limits, registry
from core.caller import Caller, SpaceRef
from core.schema import Schema, schema_of
from gateway.callers import admit, page_caller, presented_key
from gateway.encoding import json_response
from gateway.rest.attachments import attachment_paths
from gateway.rest.base import ApiView
from gateway.rest.multipart import MEDIA_TYPE
from gateway.rest.routes import resource_routes
from gateway.rest.traces import trace_paths


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _json(schema: Schema, **more: Any) -> Schema:
    return {"content": {"application/json": {"schema": schema, **more}}}


def _example(schema: Schema) -> Any:
    """Only what is required. Left alone, Swagger UI fills in every filter, and nothing matches."""
    if schema.get("type") == "object":
        return {name: _example(schema["properties"][name]) for name in schema.get("required", ())}
    if schema.get("type") == "array":
        return [_example(schema["items"])]
    return {"boolean": True, "integer": 1, "number": 1}.get(schema.get("type", ""), "text")


_TEXT = {"type": "string"}
_ERROR = _object(ok={"type": "boolean", "const": False}, error=_object(code=_TEXT, message=_TEXT))
_FAILURE = {"description": "A failure.", **_json({"$ref": "#/components/schemas/Error"})}
_KEYS = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat with the same value gets the first reply, and writes nothing.",
    "schema": {"type": "string", "minLength": 1, "maxLength": limits.NAME_CHARS},
}


class _Generator(SchemaGenerator):
    """Reads the resources from their views, and the tools from the registry."""

    def __init__(self, caller: Caller, tools: list[registry.Tool]) -> None:
        super().__init__(patterns=resource_routes())
        self._caller, self._tools = caller, tools

    def has_view_permissions(self, path: str, method: str, view: Any) -> bool:
        return self._caller.capabilities.issuperset(view.capabilities(method))

    def parse(self, input_request: Any, public: bool) -> dict[str, Any]:
        resources = super().parse(input_request, public)
        for methods in resources.values():
            if "post" in methods:
                methods["post"].setdefault("parameters", []).append(_IDEMPOTENCY_KEY)
        paths = {f"/api/v1/{tool.name}": {"post": _operation(tool)} for tool in self._tools}
        paths |= resources | attachment_paths(self._caller) | trace_paths(self._caller)
        for methods in paths.values():
            for operation in methods.values():
                operation["responses"]["default"] = _FAILURE
        return paths


def _operation(tool: registry.Tool) -> Schema:
    arguments = schema_of(tool.arguments, titled=True)
    answer = _object(
        ok={"type": "boolean", "const": True},
        tool=_TEXT,
        ms={"type": "number"},
        text=_TEXT,
        data=schema_of(tool.output, titled=True),
    )
    body = _json(arguments, example=_example(arguments))
    if "data" in (fields := arguments.get("properties", {})):
        others = {name: field for name, field in fields.items() if name != "data"}
        form = {"file": {"type": "string", "format": "binary"}, **others}
        body["content"][MEDIA_TYPE] = {"schema": {"type": "object", "properties": form}}
    return {
        "operationId": tool.name,
        "summary": tool.title,
        "description": tool.description,
        "tags": [tool.capability],
        "parameters": [] if tool.effect is registry.Effect.READS else [_IDEMPOTENCY_KEY],
        "requestBody": {"required": True, **body},
        "responses": {"200": {"description": "The tool's answer.", **_json(answer)}},
    }


def whole_document() -> Schema:
    """As if one key could call everything. The clients are generated from it."""
    return document(Caller(SpaceRef(0, "")), registry.all_tools())


def document(caller: Caller, tools: list[registry.Tool]) -> Schema:
    described = _Generator(caller, tools).get_schema()
    described["components"].setdefault("schemas", {})["Error"] = _ERROR
    described["components"]["securitySchemes"] = _KEYS
    return described | {"security": [{name: []} for name in _KEYS]}


class DocumentView(ApiView):
    """The one route that a signed-in browser may read without a key."""

    http_method_names = ["get"]
    caller: Caller

    def authenticate(self, request: Request) -> None:
        plain = request._request
        if plain.user.is_authenticated and not presented_key(plain.headers):
            self.caller = page_caller(plain)
        else:
            self.caller = admit(plain.headers).caller

    def get(self, request: Request) -> HttpResponse:
        return json_response(document(self.caller, registry.tools_for(self.caller)))
