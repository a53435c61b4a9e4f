"""A streaming language model on loopback. It recalls once, and answers as `reply_to` says."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from zlib import crc32

FIRST_TOKEN_SECONDS = 0.4
WORDS = 60
WORDS_A_SECOND = 40


def reply_to(message: str) -> list[str]:
    """Every word differs, so that one lost or repeated can be counted."""
    mark = crc32(message.encode())
    return [f"w{number}x{mark % 9973}" for number in range(WORDS)]


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.partition(b"content-length:")[2].split()[0])
        messages = json.loads(await reader.readexactly(length))["messages"]
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n")
        writer.write(b"Connection: close\r\n\r\n")
        await asyncio.sleep(FIRST_TOKEN_SECONDS)
        for delta, finish in _deltas(messages):
            chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
            writer.write(f"data: {json.dumps(chunk)}\n\n".encode())
            await writer.drain()
            await asyncio.sleep(1 / WORDS_A_SECOND)
        writer.write(b"data: [DONE]\n\n")
    writer.close()


def _deltas(messages: list[dict[str, Any]]) -> Iterator[tuple[dict[str, Any], str | None]]:
    asked = next(each["content"] for each in reversed(messages) if each["role"] == "user")
    if messages[-1]["role"] == "tool":
        for word in reply_to(asked):
            yield {"content": f"{word} "}, None
        yield {}, "stop"
    else:
        function = {"name": "memory_recall", "arguments": json.dumps({"query": asked})}
        yield {"tool_calls": [{"index": 0, "id": "call", "function": function}]}, None
        yield {}, "tool_calls"
