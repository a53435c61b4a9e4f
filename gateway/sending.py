"""Django's responses as ASGI messages."""

import asyncio
from collections.abc import Coroutine
from contextlib import aclosing
from typing import Any

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from starlette.types import Receive, Send


async def respond(response: HttpResponse, send: Send) -> None:
    body = response.content
    if response.status_code not in (204, 304):
        response.setdefault("Content-Length", str(len(body)))
    await _start(response, send)
    await send({"type": "http.response.body", "body": body})


async def stream(response: StreamingHttpResponse, send: Send) -> None:
    try:
        await _start(response, send)
        async with aclosing(aiter(response)) as chunks:  # type: ignore[type-var]
            async for chunk in chunks:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})
    finally:
        await asyncio.to_thread(response.close)


async def while_connected(work: Coroutine[Any, Any, None], receive: Receive) -> None:
    """Once the request has been read, the only message left to come is that the client has gone."""
    working, gone = asyncio.ensure_future(work), asyncio.ensure_future(receive())
    gone.add_done_callback(lambda _: working.cancel())
    try:
        await asyncio.wait([working])
    finally:
        gone.cancel()
    if not working.cancelled():
        working.result()


async def _start(response: HttpResponseBase, send: Send) -> None:
    headers = [(name.encode(), value.encode("latin-1")) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
