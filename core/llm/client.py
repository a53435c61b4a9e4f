"""One completion: scrubbed, paid for, and cleaned of what models wrap their answers in."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings

from core.llm import budget, replies, transport
from core.llm.errors import ModelDown, ModelSlow
from core.secrets import MIN_TOKEN_CHARS, redact

Message = Mapping[str, str]
"""A `role` and its `content`."""

# For reserving, and for servers that report no usage. Meant to err high.
_BYTES_PER_TOKEN = 3
_TOKENS_PER_MESSAGE = 4


def is_configured() -> bool:
    return bool(settings.LLM_URL and settings.LLM_MODEL)


def complete(
    *, space_id: int, purpose: str, messages: Sequence[Message], max_tokens: int, json: bool = False
) -> str:
    """The model's answer; empty if it declined, or was cut off at `max_tokens`.

    A reasoning model's thinking counts towards `max_tokens`, so leave room for it. With `json`,
    the answer is the JSON object in the reply, or the whole reply if it holds none.
    Raises `ModelDown` or `BudgetSpent`. Call it outside any transaction: one would keep the
    account locked while the model works.
    """
    if not is_configured():
        raise ModelDown("No language model is set up. Set FERNERY_LLM_URL and FERNERY_LLM_MODEL.")
    prompt = [{**message, "content": _scrub(message["content"])} for message in messages]
    request: dict[str, Any] = {"messages": prompt, "max_tokens": max_tokens}
    if json:
        request["response_format"] = {"type": "json_object"}
        # OpenAI refuses that format unless the prompt asks for it too.
        if not any("json" in message["content"].lower() for message in prompt):
            prompt[-1]["content"] += "\n\nAnswer with one JSON object."
    prompt_tokens = sum(_estimate(message["content"]) for message in prompt)

    with budget.reserve(space_id, purpose, prompt_tokens + max_tokens) as bill:
        try:
            completion = transport.ask(request)
        except ModelSlow:
            bill.tokens = prompt_tokens + max_tokens
            raise
        bill.tokens = completion.tokens or prompt_tokens + _estimate(completion.text)
    if completion.is_cut_off:
        return ""
    answer = replies.answer_in(completion.text)
    return replies.json_in(answer) if json else answer


def _scrub(text: str) -> str:
    # Local servers take any word as their key, and that word is no secret.
    if len(settings.LLM_KEY) >= MIN_TOKEN_CHARS:
        text = text.replace(settings.LLM_KEY, "[redacted:secret]")
    return redact(replies.storable(text))[0]


def _estimate(text: str) -> int:
    return len(text.encode()) // _BYTES_PER_TOKEN + _TOKENS_PER_MESSAGE
