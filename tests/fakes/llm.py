"""A language model on loopback: OpenAI's `POST /v1/chat/completions`, with streams and tools.

with FakeLanguageModel() as model:
    model.say("First answer.", {"a": "JSON answer"}, Failure(503))
    model.say(Use("memory_recall", {"query": "gate"}), lambda call: call.results[-1])
    model.say(["Half an ", pause := Pause(), "answer."])
    model.default = Use("memory_stats")  # It loops.

A server in another process reaches it when given `model.environment`.
"""

import json
import threading
from collections import deque

from tests.fakes.llm_replies import Failure, Pause, Use, Writing
from tests.fakes.serving import HANG_UP, FakeServer, Raw, Request

__all__ = ["HANG_UP", "Call", "Failure", "FakeLanguageModel", "Pause", "Raw", "Use"]


class Call(Request):
    @property
    def prompt(self):
        return "\n".join(message["content"] or "" for message in self.body["messages"])

    @property
    def tools(self):
        """The names of those offered."""
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def results(self):
        """What the tools answered."""
        return [each["content"] for each in self.body["messages"] if each["role"] == "tool"]


class FakeLanguageModel(FakeServer):
    """Every attribute may be changed while it runs. A token is a word.

    A reply is a text, a dict (the model writes it as JSON), a `Use`, a `Failure`, a `Raw`,
    `HANG_UP`, a list, or a function from the `Call` to one of these. A list is one reply in
    pieces: texts and `Use`s, and in a stream also a `Pause`, a `Failure` or `HANG_UP`.

    default: the reply once those given to `say` are used up.
    key: the bearer key it demands, if any.
    down: closes each connection without an answer.
    stalled: holds each request until `release` is called or the server stops.
    unsupported: the parameters it refuses, of `max_tokens`, `response_format`, `stream_options`
        and `tools`.
    reports_usage: whether completions have `usage`.
    streams: whether it heeds `stream`.
    omits: what the fragments of tool calls lack, of `id` and `index`.
    calls: every request it received, also while down.
    asked: an event, set by each request.
    """

    call_type = Call

    def __init__(self, *, key=""):
        self.default = "OK"
        self.key = key
        self.down = False
        self.stalled = False
        self.unsupported = set()
        self.reports_usage = True
        self.streams = True
        self.omits = set()
        self.calls = []
        self.asked = threading.Event()
        self._script = deque()
        self._released = threading.Event()

    def __exit__(self, *_):
        self.down = True
        self.release()
        super().__exit__()

    @property
    def environment(self):
        return {
            "FERNERY_LLM_URL": self.url,
            "FERNERY_LLM_KEY": self.key,
            "FERNERY_LLM_MODEL": "fake",
        }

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
            headers = {} if reply.retry_after is None else {"Retry-After": str(reply.retry_after)}
            return Raw(reply.body, reply.status, headers)
        if isinstance(reply, dict):
            reply = json.dumps(reply)
        if not isinstance(reply, str | Use | list):
            return reply
        pieces = reply if isinstance(reply, list) else [reply]
        writing = Writing(call, pieces, number=len(self.calls), reports_usage=self.reports_usage)
        if self.streams and call.body.get("stream"):
            return Raw(writing.streamed(omits=self.omits, wait=self._wait))
        return Raw(writing.whole())

    def _wait(self, pause):
        pause.reached.set()
        while not (self.down or pause.released.wait(0.05)):
            pass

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
        if refused:
            return Failure(400, f"This model does not support {min(refused)}.")
        if "response_format" in call.body and "json" not in call.prompt.lower():
            return Failure(400, "For this 'response_format', the messages must mention JSON.")
        if call.body.get("tools") == []:
            return Failure(400, "'tools' cannot be empty.")
        if not _pairs_up(call.body["messages"]):
            return Failure(400, "Each of 'tool_calls' must be followed by one 'tool' message.")
        return None


def _pairs_up(messages):
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                return False
            waiting.remove(message["tool_call_id"])
            continue
        if waiting:
            return False
        waiting = [call["id"] for call in message.get("tool_calls", [])]
        if len(set(waiting)) < len(waiting) or not all(waiting):
            return False
    return not waiting
