"""A model on loopback: Anthropic's streamed `POST /v1/messages`, with tools."""

import json
from collections import deque
from itertools import count

from tests.fakes.llm import Use
from tests.fakes.serving import FakeServer, Raw


class FakeAnthropic(FakeServer):
    """Requests that offer tools take the replies given to `say`, and are kept in `calls`."""

    def __init__(self):
        self.calls, self._replies, self._numbers, self.input_tokens = [], deque(), count(), 1000

    def say(self, *replies):
        self._replies.extend(replies)

    def results(self):
        """What the tools have answered, as the latest request has it."""
        contents = (
            m["content"] for m in self.calls[-1]["messages"] if isinstance(m["content"], list)
        )
        blocks = [block for content in contents for block in content]
        return [_text(block["content"]) for block in blocks if block["type"] == "tool_result"]

    def answer(self, call):
        if "count_tokens" in call.path:
            return Raw({"input_tokens": self.input_tokens})
        is_the_agents = bool(call.body.get("tools"))
        self.calls += [call.body] * is_the_agents
        reply = self._replies.popleft() if is_the_agents and self._replies else "Done."
        events = self._events(reply, call.body["model"])
        return Raw(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n".encode() for e in events)

    def _events(self, reply, model):
        number, usage = next(self._numbers), {"input_tokens": self.input_tokens, "output_tokens": 1}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
        yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
        if isinstance(reply, Use):
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        reason = "tool_use" if isinstance(reply, Use) else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}


def _text(content):
    return content if isinstance(content, str) else "\n".join(e.get("text", "") for e in content)
