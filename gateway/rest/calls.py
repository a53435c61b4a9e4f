"""`POST /api/v1/<tool>` and `POST /api/tool/<tool>`."""

from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from core import registry
from core.watching import watched
from gateway.calls import Answer, call_tool, mcp_failure, mcp_result
from gateway.encoding import json_response
from gateway.failures import error_response, translate
from gateway.rest.base import ApiView
from gateway.threads import Threads
from gateway.waiting import settle


class ToolView(ApiView):
    http_method_names = ["post"]

    def post(self, request: Request, name: str) -> HttpResponse:
        with watched(self.admitted.caller, name):
            arguments = self.arguments()
            answer = call_tool(self.admitted, name, arguments)
        if registry.get_tool(name).follow:
            return Unsettled(self, arguments, answer)
        return self.render(answer)

    def render(self, answer: Answer) -> HttpResponse:
        return json_response(answer)


class McpShapedToolView(ToolView):
    def render(self, answer: Answer) -> HttpResponse:
        return json_response(mcp_result(self.admitted, answer))

    def handle_exception(self, exc: Exception) -> Any:
        failure = translate(exc)
        return error_response(failure, **mcp_failure(failure))


class Unsettled(HttpResponse):
    """A reply about a job that may still be running. The ASGI door waits, and sends the latest."""

    def __init__(self, view: ToolView, arguments: Any, answer: Answer) -> None:
        first = view.render(answer)
        super().__init__(first.content, headers=first.headers)
        self._view, self._arguments, self._answer = view, arguments, answer

    async def settled(self, threads: Threads) -> HttpResponse:
        try:
            answer = await settle(threads, self._view.admitted, self._arguments, self._answer)
            return await threads.run(self._view.render, answer)
        except Exception as error:
            return self._view.handle_exception(error)
