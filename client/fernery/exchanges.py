"""What each request holds, how its reply is read, and when it is sent again. No I/O is done."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from secrets import token_hex
from typing import IO, Any, Generic, TypeVar
from urllib.parse import quote

import httpx2

from fernery.errors import FerneryError, RateLimited, TimedOut, never_arrived, refusal
from fernery.results import Result, Tool
from fernery.tools.effects import READS

T = TypeVar("T")

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 60
_PASSING = (429, 502, 503, 504)
_JITTER = random.SystemRandom()


@dataclass(frozen=True, slots=True)
class Exchange(Generic[T]):
    method: str
    path: str
    parts: dict[str, Any]
    """Further arguments of httpx2's `request`."""
    extract: Callable[[Any], T]
    """Given the reply's JSON, or None if it has no body."""
    writes: bool = False

    def request(self, *, will_retry: bool) -> dict[str, Any]:
        """Call it once for all attempts, which then share an idempotency key."""
        once = {"Idempotency-Key": token_hex(16)} if self.writes and will_retry else {}
        headers = self.parts.get("headers", {}) | once
        return {"method": self.method, "url": self.path, **self.parts, "headers": headers}

    def read(self, url: str, response: httpx2.Response) -> T:
        try:
            if response.is_success:
                return self.extract(response.json() if response.content else None)
        except (ValueError, LookupError, TypeError):
            pass
        raise refusal(url, response)

    def pause_after(self, error: FerneryError, retried: int) -> float | None:
        """Seconds until the next attempt, or None if there should be none."""
        cause = error.__cause__
        if isinstance(cause, httpx2.HTTPError):
            may_pass, untouched = not isinstance(error, TimedOut), never_arrived(cause)
        else:
            may_pass, untouched = error.status in _PASSING, isinstance(error, RateLimited)
        # A second DELETE would report as missing what the first had deleted.
        if not may_pass or (self.method == "DELETE" and not untouched):
            return None
        if error.retry_after is not None:
            return error.retry_after if error.retry_after <= _LONGEST_PAUSE_SECONDS else None
        pause = _FIRST_PAUSE_SECONDS * 2**retried * _JITTER.uniform(1, 1.5)
        return float(min(pause, _LONGEST_PAUSE_SECONDS))


def call(tool: str, arguments: Mapping[str, Any]) -> Exchange[Result[Any]]:
    return _tool(tool, content=_dumps(arguments))


def upload(tool: str, file: IO[bytes], arguments: Mapping[str, Any]) -> Exchange[Result[Any]]:
    fields = {
        name: value if isinstance(value, str) else _dumps(value)
        for name, value in arguments.items()
        if value is not None
    }
    headers = {"Content-Type": f"multipart/form-data; boundary={token_hex(16)}"}
    return _tool(tool, data=fields, files={"file": (fields["filename"], file)}, headers=headers)


def resource(method: str, path: str, body: Mapping[str, Any]) -> Exchange[Any]:
    method = method.upper()
    parts = {"params": body} if method in ("GET", "DELETE") else {"content": _dumps(body)}
    address = f"/api/v1/{quote(path.strip('/'))}/"
    return Exchange(method, address, parts, lambda reply: reply, writes=method == "POST")


def report(events: Sequence[Mapping[str, Any]]) -> Exchange[int]:
    parts = {"content": _dumps({"events": events})}
    return Exchange("POST", "/api/trace", parts, lambda reply: int(reply["stored"]), writes=True)


def tools() -> Exchange[list[Tool]]:
    """Asked of MCP, whose schemas are the ones made for models."""

    def extract(reply: Any) -> list[Tool]:
        return [
            Tool(
                each["name"],
                each["description"],
                each["inputSchema"],
                reads_only=each["annotations"]["readOnlyHint"],
                destroys=each["annotations"]["destructiveHint"],
            )
            for each in reply["result"]["tools"]
        ]

    asked = _dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    headers = {"Accept": "application/json, text/event-stream"}
    return Exchange("POST", "/mcp", {"content": asked, "headers": headers}, extract)


def download_path(base: httpx2.URL, link: str) -> str:
    """The server may know itself by another name, and the key goes to no other host."""
    return httpx2.URL(link).raw_path.decode().removeprefix(base.path.rstrip("/") + "/")


def _tool(tool: str, **parts: Any) -> Exchange[Result[Any]]:
    def extract(reply: Any) -> Result[Any]:
        return Result(reply["tool"], reply["ms"], reply["text"], reply["data"])

    path = f"/api/v1/{quote(tool, safe='')}"
    return Exchange("POST", path, parts, extract, writes=tool not in READS)


def _dumps(value: Any) -> str:
    return json.dumps(value, default=_as_json)


def _as_json(value: object) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
