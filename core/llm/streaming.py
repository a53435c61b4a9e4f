"""One streamed completion that may call tools: scrubbed, paid for, and open to being stopped."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from core.llm import budget, replies, transport
from core.llm.chunks import ToolCall
from core.llm.client import BYTES_PER_TOKEN, estimate, require_model, scrub
from core.llm.errors import ModelDown, ModelSlow
from core.llm.receiving import Receiver

ChatMessage = Mapping[str, Any]
"""In OpenAI's shape: a `role` and its `content`, perhaps with `tool_calls` or a `tool_call_id`."""

# For a server that ignores `max_tokens`. Meant to err high.
_MOST_CHARS_PER_TOKEN = 12


class Said(NamedTuple):
    text: str
    calls: list[ToolCall]
    tokens: int
    is_cut_off: bool


def stream(
    *,
    space_id: int,
    purpose: str,
    messages: Sequence[ChatMessage],
    tools: Sequence[Mapping[str, Any]] = (),
    max_tokens: int,
    seconds: float,
    watch: Callable[[str], None],
) -> Said:
    """Ask the model, within `seconds` in all and FERNERY_LLM_TIMEOUT of silence.

    `watch` is called on this thread three to ten times a second with the answer's new text, if
    any, and hangs up by raising. The text returned is the one to keep: reasoning that only its
    closing tag gives away has been through `watch` by then. Otherwise as `complete`.
    """
    require_model()
    request: dict[str, Any] = {"messages": [_scrubbed(message) for message in messages]}
    if tools:
        request["tools"] = [{"type": "function", "function": tool} for tool in tools]
    prompt_tokens = estimate(json.dumps(request, ensure_ascii=False))
    request |= {"max_tokens": max_tokens, "stream": True, "stream_options": {"include_usage": True}}
    shown = ""

    def tick() -> None:
        nonlocal shown
        visible = replies.answer_so_far(receiver.assembly.text)
        new = visible[len(shown) :] if visible.startswith(shown) else ""
        shown += new
        watch(new)

    endpoint = transport.configured_endpoint()
    most_chars = max_tokens * _MOST_CHARS_PER_TOKEN
    receiver = Receiver(endpoint, seconds=seconds, most_chars=most_chars, tick=tick)
    with budget.reserve(space_id, purpose, prompt_tokens + max_tokens) as bill:
        is_free = False
        try:
            transport.exchange(endpoint, request, post=receiver.post, pause=receiver.pause)
        except ModelDown as error:
            is_free = not (receiver.assembly.chars or isinstance(error, ModelSlow))
            tick()
            raise
        finally:
            whole = receiver.assembly
            if not is_free:
                bill.tokens = whole.tokens or prompt_tokens + whole.chars // BYTES_PER_TOKEN
    text = replies.without_reasoning(whole.text)
    return Said(text, whole.calls, bill.tokens, whole.finish in replies.CUT_OFF)


def _scrubbed(message: ChatMessage) -> ChatMessage:
    return {**message, "content": scrub(message["content"])}
