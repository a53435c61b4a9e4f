"""Sends each request to its door.

Django's ASGI handler starts a thread for a request and crosses to it once for each middleware.
Calls with a key need no middleware, so they make one crossing, to a pool of threads.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from tempfile import SpooledTemporaryFile
from typing import IO

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import get_resolver
from starlette.types import Message, Receive, Scope, Send

from accounts.connectors.discovery import challenge
from accounts.public_url import server_url
from core import limits
from core.errors import FerneryError, InvalidArgument
from gateway import guards, health, pool
from gateway.callers import admit, has_session, key_caller, presented_key, required_key
from gateway.failures import error_response, translate
from gateway.headers import Headers, answer_preflight, is_allowed_preflight
from gateway.mcp import McpDoor
from gateway.rest import multipart
from gateway.rest.calls import Unsettled
from gateway.sending import respond, stream, while_connected
from gateway.sockets import replies
from gateway.sockets import routes as sockets
from gateway.threads import Threads

BODY_IN_MEMORY_BYTES = 1024 * 1024
"""A larger body waits for its thread on disk."""

_KEYED = ("/api/v1/", "/api/tool/", "/api/trace", "/v1/", "/v2/", "/v3/")


class Gateway:
    def __init__(self, pages: Callable[..., Awaitable[None]]) -> None:
        shares = pool.shares()
        self._pages = pages
        self._page_turns = asyncio.Semaphore(shares.pages)
        self._calls = Threads(shares.calls, "call", keep_connections=True)
        self._probes = Threads(2, "health")
        self._mcp = McpDoor(self._calls)
        self._headers = Headers()
        self._routes = get_resolver("gateway.urls")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif scope["type"] == "websocket":
            await sockets.application(scope, receive, send)
        else:
            send = self._headers.added_to(send, scope)
            try:
                await self._route(scope, receive, send)
            except FerneryError as refusal:
                await respond(error_response(refusal), send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        _ = get_resolver().url_patterns  # Imports the views now, not in the first request.
        async with self._mcp.manager.run():
            # A first start downloads the model. Pages open meanwhile, and a stop does not wait.
            threading.Thread(target=health.warm_up, name="warm-up", daemon=True).start()
            await send({"type": "lifespan.startup.complete"})
            await receive()
            await replies.wind_down()
        await send({"type": "lifespan.shutdown.complete"})

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        headers = {
            name.decode("latin-1"): text.decode("latin-1") for name, text in scope["headers"]
        }
        most = await self._body_limit(path, headers)
        receive = guards.limit_body(headers.get("content-length", ""), receive, most)
        is_mcp = path in ("/mcp", "/mcp/")
        if is_mcp or path.startswith(("/api/", *_KEYED)):
            guards.check_host(headers.get("host", ""))

        if is_allowed_preflight(scope):
            await answer_preflight(send)
        elif path.startswith(_KEYED):
            await self._serve_view(self._calls, scope, receive, send)
        elif is_mcp:
            guards.check_origin(headers.get("origin"))
            await self._serve_mcp(headers, scope, receive, send)
        elif path in ("/healthz", "/healthz/"):
            # No check of Host: a load balancer asks by address.
            await self._serve_view(self._probes, scope, receive, send)
        else:
            await self._serve_page(scope, receive, send)

    async def _body_limit(self, path: str, headers: dict[str, str]) -> int:
        """A file may be large, so its sender must be known before any of it is taken."""
        if not headers.get("content-type", "").lower().startswith(multipart.MEDIA_TYPE):
            return limits.BODY_BYTES
        try:
            if path.startswith(_KEYED):
                await self._calls.run_or_refuse(key_caller, required_key(headers))
            elif not await self._calls.run(has_session, headers.get("cookie", "")):
                return limits.BODY_BYTES
        except Exception as error:
            raise translate(error) from None
        return limits.UPLOAD_BYTES + limits.BODY_BYTES

    async def _serve_view(
        self, threads: Threads, scope: Scope, receive: Receive, send: Send
    ) -> None:
        # On a full disk, closing the file fails as writing to it did.
        try:
            with SpooledTemporaryFile(BODY_IN_MEMORY_BYTES) as body:
                while True:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        return
                    body.write(message.get("body", b""))
                    if not message.get("more_body"):
                        break
                body.seek(0)
                response = await threads.run_or_refuse(self._run_view, scope, body)
        except OSError as error:
            raise translate(error) from None
        if isinstance(response, Unsettled):
            await while_connected(_respond_when_settled(response, threads, send), receive)
        elif isinstance(response, StreamingHttpResponse):
            await while_connected(stream(response, send), receive)
        else:
            await respond(response, send)

    def _run_view(self, scope: Scope, body: IO[bytes]) -> HttpResponse:
        try:
            request = ASGIRequest(scope, body)
        except (ValueError, LookupError):
            return error_response(InvalidArgument("The query string or Content-Type is malformed."))
        try:
            route = self._routes.resolve(scope["path"])
            return route.func(request, *route.args, **route.kwargs)
        except Exception as error:
            return error_response(error)
        finally:
            request.close()

    async def _serve_mcp(
        self, headers: dict[str, str], scope: Scope, receive: Receive, send: Send
    ) -> None:
        try:
            admitted = await self._calls.run_or_refuse(admit, headers, "mcp")
        except Exception as error:
            response = error_response(error)
            if response.status_code == 401:
                server = server_url(scheme=scope.get("scheme", "http"), host=headers["host"])
                refused = bool(presented_key(headers))
                response["WWW-Authenticate"] = challenge(server, refused=refused)
            await respond(response, send)
        else:
            await self._mcp.serve(admitted, scope, receive, send)

    async def _serve_page(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A turn lasts from the request's end to the reply's start, so a slow client holds none."""
        holding = False

        async def receive_then_queue() -> Message:
            nonlocal holding
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                holding = await self._page_turns.acquire()
            return message

        def give_way() -> None:
            nonlocal holding
            if holding:
                holding = False
                self._page_turns.release()

        async def give_way_then_send(message: Message) -> None:
            give_way()
            await send(message)

        try:
            await self._pages(scope, receive_then_queue, give_way_then_send)
        finally:
            give_way()


async def _respond_when_settled(response: Unsettled, threads: Threads, send: Send) -> None:
    await respond(await response.settled(threads), send)
