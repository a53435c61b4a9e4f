"""Carries MCP between a host's stdio and a server's `/mcp`.

Messages pass through as they are, so the bridge needs no change when tools or revisions are added.
Its work is to restate in HTTP headers what stdio leaves in the message, and to turn every failure
into a JSON-RPC error.
"""

import asyncio
import base64
import json
import re
import sys
import threading
from collections.abc import AsyncIterator
from typing import Any, BinaryIO

import httpx2

from fernery.connection import Connection
from fernery.errors import FerneryError, refusal, unreachable

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
INTERNAL_ERROR = -32603

_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_ENDLESS = "subscriptions/listen"
_FIT_FOR_HEADER = re.compile(r"(?!=\?)[!-~]+")

Message = dict[str, Any]


def run(connection: Connection) -> None:
    """Relay until stdin ends and every request has its answer."""

    async def relay() -> None:
        async with httpx2.AsyncClient(**connection.http_options()) as http:
            await Bridge(connection.url, http, sys.stdout.buffer).relay(_stdin_lines())

    asyncio.run(relay())


class Bridge:
    def __init__(self, url: str, http: httpx2.AsyncClient, output: BinaryIO) -> None:
        self._url = url
        self._http = http
        self._output = output
        self._agreed_version: str | None = None
        """From `initialize`, in the revisions that have it."""
        self._in_flight: dict[asyncio.Task[None], Message] = {}

    async def relay(self, lines: AsyncIterator[bytes]) -> None:
        async for line in lines:
            if not line.strip() or (message := self._parse(line)) is None:
                continue
            if message.get("method") == "initialize":
                self._agreed_version = None
                await self._forward(message)
            elif message.get("method") == "notifications/cancelled":
                # Over HTTP, a request is cancelled by hanging up on it.
                self._cancel("id", _member(message, "params").get("requestId"))
            else:
                task = asyncio.create_task(self._forward(message))
                self._in_flight[task] = message
                task.add_done_callback(self._in_flight.pop)
        self._cancel("method", _ENDLESS)
        if self._in_flight:
            await asyncio.wait(self._in_flight)

    def _parse(self, line: bytes) -> Message | None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._fail(None, PARSE_ERROR, "Each line must be one JSON-RPC message.")
            return None
        if not isinstance(message, dict):
            self._fail(None, INVALID_REQUEST, "A JSON-RPC message must be an object.")
            return None
        return message

    def _cancel(self, field: str, value: object) -> None:
        for task, message in self._in_flight.items():
            if field in message and message[field] == value:
                task.cancel()

    async def _forward(self, message: Message) -> None:
        is_request = "method" in message and "id" in message
        try:
            async for reply in self._exchange(message, is_request=is_request):
                if "method" not in reply:
                    # A request refused before it was parsed is answered with a null id.
                    reply["id"] = message.get("id")
                if message.get("method") == "initialize":
                    self._agreed_version = _member(reply, "result").get("protocolVersion")
                self._write(reply)
        except FerneryError as error:
            print(f"fernery: {error.message!r}", file=sys.stderr, flush=True)
            if is_request:
                self._fail(message["id"], INTERNAL_ERROR, error.message, {"code": error.code})

    async def _exchange(self, message: Message, *, is_request: bool) -> AsyncIterator[Message]:
        """The server's messages for one of ours; for a request, the last is its answer."""
        headers, body = self._headers(message), json.dumps(message)
        try:
            async with self._http.stream("POST", "/mcp", content=body, headers=headers) as response:
                if response.headers.get("Content-Type", "").startswith("text/event-stream"):
                    async for event in httpx2.EventSource(response):
                        if reply := _json_rpc(event.data):
                            yield reply
                            if "method" not in reply:
                                return
                    raise httpx2.RemoteProtocolError("the stream ended early")
                reply = _json_rpc(await response.aread())
        except httpx2.HTTPError as error:
            raise unreachable(self._url, error) from error
        if is_request and reply:
            yield reply
        elif is_request or not response.is_success:
            raise refusal(self._url, response)

    def _headers(self, message: Message) -> dict[str, str]:
        method, params = str(message.get("method", "")), _member(message, "params")
        restated = {
            "MCP-Protocol-Version": _member(params, "_meta").get(
                _VERSION_KEY, self._agreed_version
            ),
            "Mcp-Method": method,
            "Mcp-Name": params.get(_NAMED_BY[method]) if method in _NAMED_BY else None,
        }
        headers = {name: _header_value(str(value)) for name, value in restated.items() if value}
        return headers | {"Accept": "application/json, text/event-stream"}

    def _fail(self, request_id: object, code: int, text: str, data: Message | None = None) -> None:
        error = {"code": code, "message": text} | ({"data": data} if data else {})
        self._write({"jsonrpc": "2.0", "id": request_id, "error": error})

    def _write(self, message: Message) -> None:
        self._output.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")
        self._output.flush()


def _member(message: Message, name: str) -> Message:
    value = message.get(name)
    return value if isinstance(value, dict) else {}


def _json_rpc(body: str | bytes) -> Message | None:
    try:
        message = json.loads(body)
    except ValueError:
        return None
    return message if isinstance(message, dict) and message.get("jsonrpc") == "2.0" else None


def _header_value(text: str) -> str:
    """MCP's spelling of a value that a header cannot carry as it is."""
    if _FIT_FOR_HEADER.fullmatch(text):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


async def _stdin_lines() -> AsyncIterator[bytes]:
    """Read in a thread, which works for a file, a pipe or a console on any system."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        # Not sys.stdin itself: Python aborts if it exits while a thread holds that one's lock.
        with open(sys.stdin.fileno(), "rb", closefd=False) as stdin:
            for line in stdin:
                loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line
