"""Putting a streamed completion together, whichever server cut it up."""

import json
import re
from dataclasses import dataclass
from typing import Any

from core.ids import new_id
from core.llm import replies

# Some servers take only ids of nine letters and digits, so those made up here are such.
_MADE_UP_ID_CHARS = 9
_LINE_END = re.compile(rb"\r\n|\r(?!\Z)|\n")


class Malformed(Exception):
    """What came is no chat completion."""


class Reported(Exception):
    """The server sent an error in place of the rest."""


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    """As the model wrote them, so not always JSON."""


class Assembly:
    """Takes a response's body in any pieces: server-sent events, or one whole completion."""

    def __init__(self) -> None:
        self.text = ""
        self.calls: list[ToolCall] = []
        self.tokens: int | None = None
        self.finish: str | None = None
        self.is_done = False
        self.chars = 0
        """All that the model wrote, its reasoning included."""
        self._unread = b""
        self._data: list[bytes] = []
        self._by_index: dict[int, ToolCall] = {}

    def feed(self, content: bytes) -> None:
        self._unread += content
        if self._is_whole():
            return
        *lines, self._unread = _LINE_END.split(self._unread)
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:].strip())
            # Some servers leave out the empty line that ends an event.
            if self._data and not self.is_done:
                self._read_event(is_ended=not line)

    def close(self) -> None:
        if self._is_whole():
            self._data, self._unread = [self._unread], b""
            self._read_event(is_ended=True)
            if self.finish is None:
                raise Malformed
        for number, call in enumerate(self.calls):
            if not call.id or any(call.id == other.id for other in self.calls[:number]):
                call.id = new_id()[:_MADE_UP_ID_CHARS]

    def _is_whole(self) -> bool:
        return self._unread.lstrip().startswith(b"{")

    def _read_event(self, *, is_ended: bool) -> None:
        if self._data == [b"[DONE]"]:
            self.is_done = True
            return
        try:
            if any(self._data):
                self._read_chunk(json.loads(b"\n".join(self._data).decode(errors="replace")))
        except json.JSONDecodeError:
            if is_ended:
                raise Malformed from None
            return
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise Malformed from None
        self._data = []

    def _read_chunk(self, chunk: Any) -> None:
        if error := chunk.get("error"):
            raise Reported(str(error.get("message", error) if isinstance(error, dict) else error))
        self.tokens = replies.tokens_in(chunk.get("usage")) or self.tokens
        for choice in (chunk.get("choices") or [])[:1]:
            is_whole = "delta" not in choice and "message" in choice
            said = choice.get("message" if is_whole else "delta") or {}
            text = replies.text_of(said) or replies.storable(said.get("refusal") or "")
            self.text += text
            self.chars += len(text) + len(
                said.get("reasoning_content") or said.get("reasoning") or ""
            )
            for fragment in said.get("tool_calls") or ():
                self._read_fragment(fragment, is_whole=is_whole)
            self.finish = choice.get("finish_reason") or ("stop" if is_whole else self.finish)

    def _read_fragment(self, fragment: Any, *, is_whole: bool) -> None:
        function = fragment.get("function") or {}
        index, call_id = fragment.get("index"), replies.storable(str(fragment.get("id") or ""))
        name, arguments = replies.storable(function.get("name") or ""), function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)
        call = None if is_whole else self._continued(index, call_id, name, arguments)
        if call is None:
            self.calls.append(call := ToolCall())
        if index is not None:
            self._by_index[index] = call
        call.id, call.name = call.id or call_id, call.name or name
        call.arguments += replies.storable(arguments)
        self.chars += len(name) + len(arguments)

    def _continued(self, index: Any, call_id: str, name: str, arguments: str) -> ToolCall | None:
        if index is not None:
            call = self._by_index.get(index)
        else:
            same = (each for each in reversed(self.calls) if not call_id or each.id == call_id)
            call = next(same, None) or (self.calls[-1] if self.calls and not name else None)
        if call is None or not (name and call.name):
            return call
        # A name again: some servers repeat it in each fragment, and some give every call index 0.
        if name != call.name or (call_id and call_id != call.id):
            return None
        if index is None and not call_id:
            return None
        return None if arguments.lstrip().startswith("{") and _is_json(call.arguments) else call


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
