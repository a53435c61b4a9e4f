"""A tool call from outside, and its outcome in the shapes of REST and MCP."""

from base64 import b64encode
from typing import Any, TypedDict

from core import registry
from core.errors import FerneryError
from core.watching import watched
from gateway.callers import Admitted
from gateway.failures import message_of
from gateway.idempotency import run_once


class Answer(TypedDict):
    ok: bool
    tool: str
    ms: float
    text: str
    data: dict[str, Any]


def call_tool(admitted: Admitted, name: str, arguments: Any) -> Answer:
    def run() -> Answer:
        result = registry.call(admitted.caller, name, arguments)
        return Answer(ok=True, tool=name, ms=result.ms, text=result.text, data=result.data)

    with watched(admitted.caller, name):
        tool = registry.get_tool(name)
        if tool.effect is registry.Effect.READS:
            return run()
        # A key that has lost a capability loses its stored replies too.
        admitted.caller.require(tool.capability)
        return run_once(admitted, name, arguments, run)


def mcp_result(admitted: Admitted, answer: Answer) -> dict[str, Any]:
    content = [{"type": "text", "text": answer["text"]}]
    if pictures := registry.get_tool(answer["tool"]).pictures:
        content += [
            {"type": "image", "data": b64encode(each.data).decode(), "mimeType": each.media_type}
            for each in pictures(admitted.caller, answer["data"])
        ]
    return {"content": content, "structuredContent": answer["data"], "isError": False}


def mcp_failure(failure: FerneryError) -> dict[str, Any]:
    """With no `structuredContent`: clients would check it against the tool's output schema."""
    content = [{"type": "text", "text": f"{failure.code}: {message_of(failure)}"}]
    return {"content": content, "isError": True}
