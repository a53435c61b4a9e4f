"""What the fake language model can write, and its shapes in OpenAI's API, whole or streamed."""

import json
import re
import threading
from dataclasses import dataclass, field

from tests.fakes.serving import HANG_UP

_FRAGMENT_CHARS = 7


@dataclass(frozen=True)
class Use:
    """A tool call. Arguments given as a text are sent as they are, so they can be broken."""

    name: str
    arguments: dict | str = field(default_factory=dict)

    def as_call(self, call_id):
        written = self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)
        function = {"name": self.name, "arguments": written}
        return {"id": call_id, "type": "function", "function": function}


class Pause:
    """The stream stalls here until `release`. `reached` is set once all before it was sent."""

    def __init__(self):
        self.reached = threading.Event()
        self.released = threading.Event()

    def release(self):
        self.released.set()


@dataclass(frozen=True)
class Failure:
    status: int
    message: str = "The server had an error."
    code: str | None = None
    retry_after: object = None

    @property
    def body(self):
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": self.message, "type": kind, "param": None, "code": self.code}}


class Writing:
    """One reply to one call. A token is a word."""

    def __init__(self, call, pieces, *, number, reports_usage):
        self.call, self.number, self.reports_usage = call, number, reports_usage
        self.pieces, self.is_cut = [], False
        most = call.body.get("max_completion_tokens") or call.body.get("max_tokens") or 10**9
        for piece in pieces:
            if isinstance(piece, str) and len(piece.split()) > most:
                self.pieces.append(" ".join(piece.split()[:most]))
                self.is_cut = True
                break
            self.pieces.append(piece)
            most -= len(piece.split()) if isinstance(piece, str) else 0
        self.text = "".join(piece for piece in self.pieces if isinstance(piece, str))
        uses = [piece for piece in self.pieces if isinstance(piece, Use)]
        self.calls = [use.as_call(f"call_{number}_{n}") for n, use in enumerate(uses)]
        self.finish = "length" if self.is_cut else "tool_calls" if uses else "stop"

    def whole(self):
        message = {"role": "assistant", "content": self.text, "refusal": None}
        if self.calls:
            message |= {"content": self.text or None, "tool_calls": self.calls}
        choice = {"index": 0, "message": message, "finish_reason": self.finish}
        usage = {"usage": self._usage()} if self.reports_usage else {}
        return self._envelope("chat.completion", [choice]) | usage

    def streamed(self, *, omits, wait):
        yield self._delta({"role": "assistant", "content": ""})
        calls = enumerate(self.calls)
        for piece in self.pieces:
            if piece is HANG_UP:
                return
            if isinstance(piece, Failure):
                yield _event(piece.body)
                return
            if isinstance(piece, Pause):
                wait(piece)
            elif isinstance(piece, Use):
                for fragment in _fragments(*next(calls)):
                    kept = {name: value for name, value in fragment.items() if name not in omits}
                    yield self._delta({"tool_calls": [kept]})
            else:
                for word in re.findall(r"\s*\S+|\s+", piece):
                    yield self._delta({"content": word})
        yield self._delta({}, self.finish)
        if self.reports_usage and self.call.body.get("stream_options", {}).get("include_usage"):
            yield _event(self._envelope("chat.completion.chunk", []) | {"usage": self._usage()})
        yield b"data: [DONE]\n\n"

    def _delta(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return _event(self._envelope("chat.completion.chunk", [choice]))

    def _envelope(self, kind, choices):
        return {
            "id": f"chatcmpl-{self.number}",
            "object": kind,
            "created": 1_700_000_000,
            "model": self.call.body["model"],
            "choices": choices,
        }

    def _usage(self):
        read, written = len(self.call.prompt.split()), len(self.text.split()) + len(self.calls)
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _fragments(index, call):
    arguments = call["function"]["arguments"]
    yield {"index": index, **call, "function": call["function"] | {"arguments": ""}}
    for start in range(0, len(arguments), _FRAGMENT_CHARS):
        some = arguments[start : start + _FRAGMENT_CHARS]
        yield {"index": index, "function": {"arguments": some}}


def _event(value):
    return f"data: {json.dumps(value)}\n\n".encode()
