"""A language model on loopback: OpenAI's `POST /v1/chat/completions`, without streaming.

with FakeLanguageModel() as model:
    model.say("First answer.", {"a": "JSON answer"}, Failure(503))
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Call:
    path: str
    body: dict
    authorization: str | None

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])


@dataclass(frozen=True)
class Failure:
    status: int
    message: str = "The server had an error."
    code: str | None = None
    retry_after: object = None


@dataclass(frozen=True)
class Raw:
    """A response sent as it is: bytes, or a value in JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG_UP = object()


class FakeLanguageModel:
    """Every attribute may be changed while it runs. A token is a word.

    A reply is a text, a dict (the model writes it as JSON), a `Failure`, a `Raw`, `HANG_UP`, or a
    function from the `Call` to one of these.

    default: the reply once those given to `say` are used up.
    key: the bearer key it demands, if any.
    down: closes each connection without an answer.
    stalled: holds each request until `release` is called or the server stops.
    unsupported: the parameters it refuses, of `max_tokens` and `response_format`.
    reports_usage: whether completions have `usage`.
    calls: every request it received, also while down.
    asked: an event, set by each request.
    """

    def __init__(self, *, key=""):
        self.default = "OK"
        self.key = key
        self.down = False
        self.stalled = False
        self.unsupported = set()
        self.reports_usage = True
        self.calls = []
        self.asked = threading.Event()
        self._script = deque()
        self._released = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.down = True
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def say(self, *replies):
        """Queue one reply for each of the next requests."""
        self._script.extend(replies)

    def release(self):
        self.stalled = False
        self._released.set()

    @property
    def prompts(self):
        """The text of each request's messages."""
        return [call.prompt for call in self.calls]

    def answer(self, call):
        """A `Raw`, or `HANG_UP`."""
        self.calls.append(call)
        self.asked.set()
        if self.stalled:
            self._released.wait()
        if self.down:
            return HANG_UP
        reply = self._refusal(call) or self._next()
        if callable(reply):
            reply = reply(call)
        if isinstance(reply, Failure):
            kind = "server_error" if reply.status >= 500 else "invalid_request_error"
            error = {"message": reply.message, "type": kind, "param": None, "code": reply.code}
            headers = {} if reply.retry_after is None else {"Retry-After": str(reply.retry_after)}
            return Raw({"error": error}, reply.status, headers)
        if isinstance(reply, str | dict):
            return self._completion(call, reply if isinstance(reply, str) else json.dumps(reply))
        return reply

    def _next(self):
        try:
            return self._script.popleft()
        except IndexError:
            return self.default

    def _refusal(self, call):
        refused = self.unsupported & call.body.keys()
        if self.key and call.authorization != f"Bearer {self.key}":
            return Failure(401, f"Incorrect API key: {call.authorization}", "invalid_api_key")
        if call.path.partition("?")[0] != "/v1/chat/completions":
            return Failure(404, "No such route.")
        if not (call.body.get("model") and call.body.get("messages")):
            return Failure(400, "A model and messages are required.")
        if "max_tokens" in refused:
            advice = "This model takes 'max_completion_tokens', not 'max_tokens'."
            return Failure(400, advice, "unsupported_parameter")
        if "response_format" in refused:
            return Failure(400, "'response_format.type' cannot be 'json_object'.")
        if "response_format" in call.body and "json" not in call.prompt.lower():
            return Failure(400, "For this 'response_format', the messages must mention JSON.")
        return None

    def _completion(self, call, text):
        words = text.split()
        most = call.body.get("max_completion_tokens") or call.body.get("max_tokens") or len(words)
        is_cut = len(words) > most
        content = " ".join(words[:most]) if is_cut else text
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": content, "refusal": None},
            "finish_reason": "length" if is_cut else "stop",
        }
        body = {
            "id": f"chatcmpl-{len(self.calls)}",
            "object": "chat.completion",
            "created": 1_700_000_000,
            "model": call.body["model"],
            "choices": [choice],
        }
        if self.reports_usage:
            read, written = len(call.prompt.split()), len(content.split())
            body["usage"] = {
                "prompt_tokens": read,
                "completion_tokens": written,
                "total_tokens": read + written,
            }
        return Raw(body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.fake.answer(Call(self.path, body, self.headers["Authorization"]))
        if reply is HANG_UP:
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
