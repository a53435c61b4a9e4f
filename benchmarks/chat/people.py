"""A person at a chat socket, who checks every frame against what the model must have written."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from websockets.asyncio.client import connect

from benchmarks.chat.model import reply_to
from benchmarks.errors import BenchmarkError

PATIENCE_SECONDS = 60


@dataclass
class Tally:
    messages: int = 0
    reconnections: int = 0
    lost: int = 0
    """Messages not kept or not answered, words missing from replies, and events skipped."""
    repeated: int = 0
    """Messages kept twice, and words or events that came twice."""


@dataclass
class Person:
    urls: list[str]
    """The first is the web process in use."""
    key: str
    tally: Tally
    conversation: str = ""
    said: list[str] = field(default_factory=list)
    _seq: int = 0
    _text: str = ""

    async def arrive(self) -> None:
        self._socket = await connect(
            self.urls[0],
            additional_headers={"X-API-Key": self.key},
            proxy=None,
            open_timeout=PATIENCE_SECONDS,
            ping_interval=None,
        )
        await self._open()

    async def leave(self) -> None:
        await self._socket.close()

    async def say(self, text: str, *, reconnects: bool) -> None:
        """With `reconnects`, drops the socket in mid-reply and repeats the message elsewhere."""
        self.tally.messages += 1
        self.said.append(client_id := str(len(self.said)))
        self._text = ""
        await self._send(type="say", text=text, client_id=client_id)
        while not _ends(frame := await self._receive(), client_id):
            if reconnects and frame["type"] == "delta":
                reconnects = False
                self.tally.reconnections += 1
                self._socket.transport.abort()
                self.urls.reverse()
                await self.arrive()
                await self._send(type="say", text=text, client_id=client_id)
                if _ends(self._whole, client_id):
                    break
        self._count(self._text.split(), reply_to(text))

    async def audit(self) -> None:
        await self._open()
        done = [turn["client_id"] for turn in self._whole["turns"] if turn["status"] == "done"]
        self._count(done, self.said)

    def _count(self, found: list[str], wanted: list[str]) -> None:
        self.tally.lost += (Counter(wanted) - Counter(found)).total()
        self.tally.repeated += (Counter(found) - Counter(wanted)).total()

    async def _open(self) -> None:
        kind = "open" if self.conversation else "start"
        await self._send(type=kind, conversation=self.conversation)
        while (frame := await self._receive())["type"] != "conversation":
            pass
        self.conversation, self._whole = frame["id"], frame

    async def _send(self, **frame: str) -> None:
        await self._socket.send(json.dumps(frame))

    async def _receive(self) -> dict[str, Any]:
        frame = json.loads(await asyncio.wait_for(self._socket.recv(), PATIENCE_SECONDS))
        if frame["type"] == "error":
            raise BenchmarkError(f"A chat socket was refused: {frame['message']}")
        if frame["type"] == "conversation":
            parts = frame["turns"][-1]["parts"] if frame["turns"] else []
            self._text = "".join(part["text"] for part in parts if part["kind"] == "text")
        elif "seq" in frame:
            self.tally.lost += max(0, frame["seq"] - self._seq - 1)
            self.tally.repeated += frame["seq"] <= self._seq
            if frame["type"] == "delta":
                self._text += frame["text"]
            elif frame["type"] == "part" and frame["part"]["kind"] == "text":
                # A part's end brings its last words. It must not hide a fault in the deltas.
                whole = frame["part"]["text"]
                self._text = whole if whole.startswith(self._text.rstrip()) else self._text
        self._seq = frame.get("seq", self._seq)
        return frame


def _ends(frame: dict[str, Any], client_id: str) -> bool:
    turns = [frame["turn"]] if frame["type"] == "turn" else frame.get("turns", [])
    return any(turn["client_id"] == client_id and turn["status"] != "running" for turn in turns)
