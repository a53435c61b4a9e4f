"""A conversation with an agent, over its socket. A dropped socket is opened again."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from secrets import token_hex
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import httpx2
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from fernery.connection import CONNECT_SECONDS, Connection
from fernery.errors import FerneryError, Unreachable, error_for, refusal

Frame = dict[str, Any]

_RECONNECTIONS = 5


class Piece(NamedTuple):
    kind: str
    """`text`; `tool`, with its name; or `notice`, when the reply ended early."""
    text: str


class Conversation:
    def __init__(self, connection: Connection, agent: str, uid: str | None = None) -> None:
        self._connection, self._agent, self.uid = connection, agent, uid
        self.turn: Frame | None = None
        """The latest reply, as far as it has come."""
        self._closing = ExitStack()
        self._socket = self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def say(self, text: str) -> Iterator[Piece]:
        """The reply as it is written. Sent again after a drop, the message is stored once."""
        message = {"type": "say", "text": text, "client_id": token_hex(16)}
        shown: dict[int, int] = {}
        self.turn = None
        for attempt in range(_RECONNECTIONS):
            try:
                if attempt:
                    time.sleep(0.25 * 2**attempt)
                    self._socket = self._connect(message["client_id"])
                self._socket.send(json.dumps(message))
                while True:
                    yield from self._unshown(shown)
                    if self.turn and self.turn["status"] != "running":
                        yield from [Piece("notice", self.turn["notice"])] * bool(
                            self.turn["notice"]
                        )
                        return
                    self._apply(_received(self._socket), message["client_id"])
            except (OSError, WebSocketException, Unreachable):
                continue
        raise Unreachable(f"Lost Fernery at {self._connection.url}. The reply may have gone on.")

    def stop(self) -> None:
        """Ends the reply that is being written."""
        with suppress(OSError, WebSocketException):
            self._socket.send(json.dumps({"type": "stop"}))
            while _received(self._socket)["type"] != "stopped":
                pass

    def _connect(self, client_id: str = "") -> ClientConnection:
        url = self._connection.url
        self._closing.close()
        try:
            connecting = connect(
                f"ws{url[4:]}/ws/chat/{quote(self._agent, safe='')}",
                additional_headers={"X-API-Key": self._connection.api_key},
                open_timeout=CONNECT_SECONDS,
                max_size=None,
                proxy=True if self._connection.may_use_proxy else None,
            )
            socket = self._closing.enter_context(connecting)
            self.ready = _received(socket)
            opening = {"type": "open", "conversation": self.uid} if self.uid else {"type": "start"}
            socket.send(json.dumps(opening))
            opened = _received(socket)
        except InvalidStatus as error:
            status, body = error.response.status_code, bytes(error.response.body or b"")
            raise refusal(url, httpx2.Response(status, content=body)) from None
        except (OSError, WebSocketException) as error:
            raise Unreachable(f"Cannot reach Fernery at {url} ({error}).") from error
        self.uid = opened["id"]
        self._apply(opened, client_id)
        return socket

    def _apply(self, frame: Frame, client_id: str) -> None:
        kind = frame["type"]
        if kind == "deleted":
            raise FerneryError("The conversation was deleted.", "not_found")
        if kind in ("conversation", "turn"):
            turns = frame["turns"] if kind == "conversation" else [frame["turn"]]
            self.turn = next((t for t in turns if t["client_id"] == client_id), self.turn)
        elif self.turn and frame.get("turn") == self.turn["id"]:
            parts = {part["index"]: part for part in self.turn["parts"]}
            if kind == "part":
                parts[frame["part"]["index"]] = frame["part"]
            elif kind == "delta":
                parts[frame["index"]]["text"] += frame["text"]
            self.turn["parts"] = list(parts.values())

    def _unshown(self, shown: dict[int, int]) -> Iterator[Piece]:
        for part in self.turn["parts"] if self.turn else ():
            whole = part["tool"] if part["kind"] == "tool" else part["text"]
            if new := whole[shown.get(part["index"], 0) :]:
                shown[part["index"]] = len(whole)
                yield Piece(part["kind"], new)


def _received(socket: ClientConnection) -> Frame:
    frame: Frame = json.loads(socket.recv())
    if frame["type"] == "error":
        raise error_for(frame["code"])(frame["message"], frame["code"])
    return frame
