"""JSON frames in and out, and errors in the shape that REST gives them."""

from typing import Any

from starlette.types import Message, Send

from core import limits
from core.errors import FerneryError, InvalidArgument, RateLimited, TooLarge
from gateway.encoding import decode, encode
from gateway.failures import error_response

Frame = dict[str, Any]


def read(message: Message) -> Frame:
    body = message.get("bytes") or (message.get("text") or "").encode()
    if len(body) > limits.SOCKET_MESSAGE_BYTES:
        raise TooLarge(f"A message may hold at most {limits.SOCKET_MESSAGE_BYTES >> 10} KB.")
    frame = decode(body)
    if not (isinstance(frame, dict) and isinstance(frame.get("type"), str)):
        raise InvalidArgument("A message must be a JSON object with a 'type'.")
    return frame


def written(frame: Frame) -> Message:
    return {"type": "websocket.send", "text": encode(frame).decode()}


def error(failure: FerneryError) -> Frame:
    frame: Frame = {"type": "error", "code": failure.code, "message": failure.message}
    if isinstance(failure, RateLimited):
        frame["retry_after"] = failure.retry_after
    return frame


async def refuse(failure: FerneryError, send: Send) -> None:
    """Answers the handshake as REST would answer a request."""
    response = error_response(failure)
    headers = [(name.encode(), value.encode()) for name, value in response.items()]
    await send(
        {"type": "websocket.http.response.start", "status": failure.status, "headers": headers}
    )
    await send({"type": "websocket.http.response.body", "body": response.content})
