"""A conversation with one of the agents, held over its socket."""

import json
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from config.demo.sample import Unfinished
from fernery import Client

_AGENT = "harbour-desk"
_MESSAGES = (
    "When does the winter timetable start?",
    "Remember that bicycles travel free on the ferry.",
    "Do bicycles travel free on the ferry?",
)
_SECONDS = 120


def fill(client: Client) -> None:
    key = client.resource("POST", f"agents/{_AGENT}/keys", name="Demo chat")["secret"]
    url = f"ws{client.url.removeprefix('http')}/ws/chat/{_AGENT}"
    try:
        with connect(url, additional_headers={"X-API-Key": key}, proxy=None) as socket:
            # A demo should not spend the operator's tokens, nor wait for a slow model.
            if not _next(socket, "ready")["model"]:
                _converse(socket)
    except (OSError, WebSocketException) as error:
        raise Unfinished(f"The chat socket failed: {error}") from error


def _converse(socket: ClientConnection) -> None:
    _send(socket, type="list")
    for earlier in _next(socket, "conversations")["items"]:
        if earlier["title"] == _MESSAGES[0]:
            _send(socket, type="delete", conversation=earlier["id"])
    _send(socket, type="start")
    for number, text in enumerate(_MESSAGES, 1):
        _send(socket, type="say", text=text, client_id=f"demo-{number}")
        while not _has_ended(_next(socket, "turn", "conversation"), number):
            pass


def _has_ended(frame: dict[str, Any], number: int) -> bool:
    turns = [frame["turn"]] if frame["type"] == "turn" else frame["turns"]
    return any(turn["number"] == number and turn["status"] != "running" for turn in turns)


def _send(socket: ClientConnection, **frame: str) -> None:
    socket.send(json.dumps(frame))


def _next(socket: ClientConnection, *types: str) -> dict[str, Any]:
    while True:
        frame: dict[str, Any] = json.loads(socket.recv(_SECONDS))
        if frame["type"] == "error":
            raise Unfinished(f"The chat was refused: {frame['message']}")
        if frame["type"] in types:
            return frame
