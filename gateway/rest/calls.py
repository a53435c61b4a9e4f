"""`POST /api/v1/<tool>` and `POST /api/tool/<tool>`."""

from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from gateway.calls import call_tool, mcp_failure, mcp_result
from gateway.encoding import json_response
from gateway.failures import error_response, translate
from gateway.rest.base import ApiView


class ToolView(ApiView):
    http_method_names = ["post"]

    def post(self, request: Request, name: str) -> HttpResponse:
        return json_response(call_tool(self.admitted, name, self.arguments()))


class McpShapedToolView(ApiView):
    http_method_names = ["post"]

    def post(self, request: Request, name: str) -> HttpResponse:
        return json_response(mcp_result(call_tool(self.admitted, name, self.arguments())))

    def handle_exception(self, exc: Exception) -> Any:
        failure = translate(exc)
        return error_response(failure, **mcp_failure(failure))
