"""Which consumer answers at which address."""

from channels.routing import URLRouter
from django.urls import path, re_path
from starlette.types import Receive, Scope, Send

from core.errors import NotFound
from gateway.sockets import frames
from gateway.sockets.canvas import CanvasSocket
from gateway.sockets.chat import ChatSocket


async def _nowhere(scope: Scope, receive: Receive, send: Send) -> None:
    await frames.refuse(NotFound("There is no socket at this address."), send)


application = URLRouter(
    [
        path("ws/chat/<path:agent>", ChatSocket.as_asgi()),
        re_path(r"^ws/canvas/?$", CanvasSocket.as_asgi()),
        re_path("", _nowhere),  # type: ignore[arg-type]
    ]
)
