"""The outermost layer of the web process: it names each request, and counts how it ended."""

import asyncio
import logging
import re
import time
from io import BytesIO

from django.core.handlers.asgi import ASGIRequest
from django.urls import Resolver404, resolve
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.causes import cause_of
from core.handling import Handling, handling, new_request_id
from core.llm.errors import BudgetSpent
from gateway.headers import Headers
from gateway.sending import respond
from gateway.threads import Threads
from operations import counting, problems, rates
from operations.metrics import metrics
from operations.pulse import Pulse

logger = logging.getLogger("operations.requests")

HEADER = b"x-request-id"

# A proxy's own id is kept if it is hex or a UUID. Anything freer could carry text into the log.
_GIVEN_ID = re.compile(rb"[0-9a-fA-F][0-9a-fA-F-]{15,63}")
_DOORS = (
    (("/api/", "/v1/", "/v2/", "/v3/"), "rest"),
    (("/mcp",), "mcp"),
    (("/static/",), "static"),
    (("/healthz", "/metrics"), "probe"),
)


class Observed:
    def __init__(self, application: ASGIApp) -> None:
        self._application = application
        self._scrapes = Threads(1, "metrics")
        self._headers = Headers()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            with handling(_request_id(scope)) as handled:
                await self._serve(handled, scope, receive, send)
        elif scope["type"] == "lifespan":
            await self._live(scope, receive, send)
        else:
            await self._application(scope, receive, send)

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        pulse = Pulse("web")

        async def follow(message: Message) -> None:
            if message["type"] == "lifespan.startup.complete":
                pulse.start()
            elif message["type"] == "lifespan.shutdown.complete":
                await asyncio.to_thread(pulse.stop)
            await send(message)

        await self._application(scope, receive, follow)

    async def _serve(self, handled: Handling, scope: Scope, receive: Receive, send: Send) -> None:
        started, answered = time.perf_counter(), False

        async def stamp(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                named = (HEADER, handled.request_id.encode())
                message["headers"] = [*message.get("headers", ()), named]
                _count(handled, scope, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            if scope["path"] in ("/metrics", "/metrics/"):
                # Past the check of Host and the pages' queue: Prometheus asks by address.
                request = ASGIRequest(scope, BytesIO())
                response = await self._scrapes.run(metrics, request)
                await respond(response, self._headers.added_to(stamp, scope))
            else:
                await self._application(scope, receive, stamp)
        except Exception:
            # Logged here, where the request's id is known. Uvicorn hangs up on a reply cut short.
            logger.exception("A request broke off.")
            if not answered:
                await stamp({"type": "http.response.start", "status": 500})
                await send({"type": "http.response.body"})


def _request_id(scope: Scope) -> str:
    for name, value in scope["headers"]:
        if name == HEADER and _GIVEN_ID.fullmatch(value):
            return value.decode()
    return new_request_id()


def _count(handled: Handling, scope: Scope, status: int, seconds: float) -> None:
    path = scope["path"]
    door = next((name for starts, name in _DOORS if path.startswith(starts)), "page")
    method = counting.method_label(scope["method"])
    counting.count_request(door, method, status, seconds)
    if door in ("static", "probe"):
        return
    failure = handled.failure
    # A spent budget is a 503, but the server is well.
    failed = not isinstance(failure, BudgetSpent) and (status >= 500 or failure is not None)
    rates.count(failed=failed or handled.is_logged)
    if failed and failure and not handled.is_logged:
        logger.warning("A request could not be served: %s", cause_of(failure))
        problems.note("A request could not be served.", failure, place=door)
    if logger.isEnabledFor(logging.INFO):
        ms = round(seconds * 1000, 1)
        fields = {"method": method, "route": _route(path), "status": status, "ms": ms}
        logger.info("%s %s %d in %s ms", *fields.values(), extra={"fields": fields})


def _route(path: str) -> str:
    """The route's name, because an address may hold a token or a search."""
    try:
        match = resolve(path)
    except Resolver404:
        return "mcp" if path.rstrip("/") == "/mcp" else "unknown"
    return match.view_name
